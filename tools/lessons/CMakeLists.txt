target_sources(fabricast_tools PRIVATE
  calculator.cpp
  figures.cpp
  handout.cpp
  handout_json.cpp
  handout_text.cpp
  lesson_file.cpp
  pages.cpp
  prose.cpp
  shelf.cpp
  vocabulary.cpp)

find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)
find_path(LUA_INCLUDE_DIR lua5.4/lua.h REQUIRED)
target_include_directories(fabricast_tools SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR} ${LUA_INCLUDE_DIR})
# This build of Lua raises its errors as exceptions, so they run our destructors.
fabricast_link_statically(fabricast_tools lua5.4-c++)

file(GLOB lessons CONFIGURE_DEPENDS shipped/*.toml)
fabricast_embed(fabricast_tools shipped_lessons ${lessons})
