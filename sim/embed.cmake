# Compiles text files into TARGET as `std::span<const EmbeddedFile> fabricast::FUNCTION()`, so that the program needs
# no data folder at run time. After `BASE FOLDER`, each is named by its path from there.
function(fabricast_embed target function)
  set(entries "")
  cmake_parse_arguments(embed "" BASE "" ${ARGN})
  foreach(file IN LISTS embed_UNPARSED_ARGUMENTS)
    if(embed_BASE)
      file(RELATIVE_PATH name ${embed_BASE} ${file})
    else()
      get_filename_component(name ${file} NAME_WE)
    endif()
    file(READ ${file} text)
    string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"sv},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "sim/embedded_file.hpp"
namespace fabricast {
std::span<const EmbeddedFile> @function@() {
  using std::operator""sv; // Clang will not count the letters of a long text
  static constexpr EmbeddedFile files[] = {
@entries@  };
  return files;
}
}
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
