# Links TARGET to the libraries named. A program takes them statically, or every run would pay for loading them and all
# that they need in turn. A shared library cannot: Debian does not build their archives for that.
function(fabricast_link_statically target)
  foreach(library IN LISTS ARGN)
    target_link_libraries(${target} PRIVATE
      "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,-l:lib${library}.a,-l${library}>")
  endforeach()
endfunction()
