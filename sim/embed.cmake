# Compiles text files into TARGET as `std::span<const EmbeddedFile> fabricast::FUNCTION()`, so that the program needs
# no data folder at run time.
function(fabricast_embed target function)
  set(entries "")
  foreach(file IN LISTS ARGN)
    get_filename_component(name ${file} NAME_WE)
    file(READ ${file} text)
    string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "sim/embedded_file.hpp"
namespace fabricast {
std::span<const EmbeddedFile> @function@() {
  static constexpr EmbeddedFile files[] = {
@entries@  };
  return files;
}
}
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
