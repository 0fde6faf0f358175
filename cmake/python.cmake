# The Python package, which is ready to import from python/ in the build folder.
find_package(Python3 3.10 COMPONENTS Interpreter Development.Module)
if(Python3_FOUND)
  find_package(pybind11 CONFIG QUIET)
endif()
if(NOT pybind11_FOUND)
  message(STATUS "The Python package is not built, as it needs Python's headers and pybind11")
  return()
endif()

set(python_package ${PROJECT_BINARY_DIR}/python/leanset)

# Only the loops over cells are worth optimising.
file(GLOB cell_sources CONFIGURE_DEPENDS src/python/cells/*.cpp)
list(REMOVE_ITEM python_sources ${cell_sources})
Python3_add_library(leanset_core MODULE WITH_SOABI)
leanset_add_sources(leanset_core ${source_root} SOURCES ${cell_sources})
leanset_add_sources(leanset_core ${source_root} SOURCES ${python_sources}
                    OPTIONS ${light_optimisation})
leanset_compile_options(leanset_core)
target_link_libraries(leanset_core PRIVATE leanset_commands FastFloat::fast_float pybind11::headers)
target_compile_definitions(leanset_core PRIVATE
                           LEANSET_READS_PARQUET=$<TARGET_EXISTS:leanset_parquet>)
# Other modules in the process may have their own versions of the libraries that are inside ours.
target_link_options(leanset_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(leanset_core PROPERTIES OUTPUT_NAME _core CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${python_package})

file(GLOB python_files CONFIGURE_DEPENDS python/leanset/*.py python/leanset/*.pyi
     python/leanset/py.typed)
set(python_writer ${PROJECT_SOURCE_DIR}/scripts/write_python_commands.py)
add_custom_command(
  OUTPUT ${python_package}/_commands.py
  COMMAND ${CMAKE_COMMAND} -E copy ${python_files} ${python_package}
  COMMAND Python3::Interpreter ${python_writer} $<TARGET_FILE:leanset_core>
          ${python_package}/_commands.py
  DEPENDS leanset_core ${python_files} ${python_writer})
add_custom_target(leanset_python ALL DEPENDS ${python_package}/_commands.py)
