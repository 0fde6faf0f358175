# The data-set layouts go into the library as strings, so an installed program needs no data folder.
file(GLOB layout_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/roles/layouts/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${layout_files})
set(layout_strings "")
foreach(file IN LISTS layout_files)
  file(READ ${file} text)
  string(APPEND layout_strings "R\"toml(${text})toml\",\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/layout_files.inc
     CONTENT "@layout_strings@" @ONLY)
