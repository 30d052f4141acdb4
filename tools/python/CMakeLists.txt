set(Python_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python that the module is for")
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED)
set(FABRICAST_PYTHON_DIR lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/dist-packages
  CACHE STRING "Where under the prefix the module goes")

set(package ${PROJECT_BINARY_DIR}/python/fabricast)
foreach(file __init__.py _native.pyi py.typed)
  configure_file(fabricast/${file} ${package}/${file} COPYONLY)
endforeach()

pybind11_add_module(fabricast_python NO_EXTRAS native.cpp)
target_link_libraries(fabricast_python PRIVATE Fabricast::Fabricast)
target_compile_definitions(fabricast_python PRIVATE FABRICAST_VERSION="${PROJECT_VERSION}")
file(RELATIVE_PATH to_library /${FABRICAST_PYTHON_DIR}/fabricast /${CMAKE_INSTALL_LIBDIR})
set_target_properties(fabricast_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/${to_library})
add_dependencies(product fabricast_python)

install(TARGETS fabricast_python DESTINATION ${FABRICAST_PYTHON_DIR}/fabricast)
install(DIRECTORY fabricast DESTINATION ${FABRICAST_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
install(FILES example.ipynb DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
