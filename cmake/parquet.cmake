# Parquet is read and written by a plugin (see src/io/parquet/plugin.hpp), which is built if Apache
# Arrow is found. The library opens it by name, so whatever links the library needs the plugin's
# folder on its run path, and needs nothing of Arrow's.
find_package(Parquet CONFIG QUIET)
if(NOT Parquet_FOUND OR Parquet_VERSION VERSION_LESS 20)
  message(STATUS "Building without Parquet, which needs Apache Arrow 20 or later")
  return()
endif()

add_library(leanset_parquet MODULE)
set_target_properties(leanset_parquet PROPERTIES OUTPUT_NAME leanset_parquet-${PROJECT_VERSION}
                      CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
leanset_add_sources(leanset_parquet ${source_root} SOURCES ${plugin_sources})
leanset_compile_options(leanset_parquet)
target_link_libraries(leanset_parquet PRIVATE Parquet::parquet_shared fmt::fmt)
target_link_options(leanset_parquet PRIVATE LINKER:--no-undefined)
add_dependencies(leanset leanset_parquet)

if(NOT PROJECT_IS_TOP_LEVEL)
  target_link_options(leanset INTERFACE LINKER:-rpath,${PROJECT_BINARY_DIR})
  return()
endif()
install(TARGETS leanset_parquet DESTINATION lib/leanset COMPONENT program)
if(SKBUILD)
  install(TARGETS leanset_parquet DESTINATION ${SKBUILD_DATA_DIR}/lib/leanset COMPONENT python)
endif()
list(APPEND CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR})
# From bin, and from lib/python3.N/site-packages/leanset.
list(APPEND CMAKE_INSTALL_RPATH $ORIGIN/../lib/leanset $ORIGIN/../../../leanset)
target_link_options(leanset INTERFACE
                    $<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/lib/leanset>)
