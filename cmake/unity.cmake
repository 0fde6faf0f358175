# Adds sources to a target, compiling those of each folder as one unit. Parsing the standard
# headers takes most of the time of the compiler and of clang-tidy, so this shortens both threefold.
# CMake's own UNITY_BUILD writes absolute paths, with which two checkouts cannot share a ccache.
#
# A source that Highway includes once for each vector target stays a unit of its own.
function(leanset_add_sources target root)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "SOURCES;OPTIONS")
  set(folders "")
  foreach(source IN LISTS given_SOURCES)
    file(STRINGS ${source} includes_itself REGEX "^#include <hwy/foreach_target.h>")
    if(includes_itself)
      target_sources(${target} PRIVATE ${source})
      continue()
    endif()
    file(RELATIVE_PATH name ${root} ${source})
    get_filename_component(folder ${name} DIRECTORY)
    string(MAKE_C_IDENTIFIER ${folder} folder)
    list(APPEND folders ${folder})
    string(APPEND text_of_${folder} "#include \"${name}\"\n")
  endforeach()

  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/units/${folder}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "@text_of_${folder}@" @ONLY)
    target_sources(${target} PRIVATE ${unit})
    set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS "${given_OPTIONS}")
  endforeach()
endfunction()
