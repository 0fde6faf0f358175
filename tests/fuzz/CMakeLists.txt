# The reader and what it stands on, built apart under the sanitizers. scripts/fuzz runs these.
file(GLOB_RECURSE reader_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/base/*.cpp
     ${PROJECT_SOURCE_DIR}/src/parallel/*.cpp ${PROJECT_SOURCE_DIR}/src/table/*.cpp
     ${PROJECT_SOURCE_DIR}/src/roles/*.cpp ${PROJECT_SOURCE_DIR}/src/io/*.cpp
     ${PROJECT_SOURCE_DIR}/src/leaks/*.cpp)
list(FILTER reader_sources EXCLUDE REGEX "version.cpp$|/io/arrow/")
add_library(sanitized_reader STATIC)
leanset_add_sources(sanitized_reader ${source_root} SOURCES ${reader_sources})
leanset_compile_options(sanitized_reader)
target_include_directories(sanitized_reader PUBLIC ${PROJECT_SOURCE_DIR}/include
                           PRIVATE ${PROJECT_BINARY_DIR}/generated ${UTFCPP_INCLUDE_DIR}
                                   ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(sanitized_reader PUBLIC MPI::MPI_CXX ${leanset_dependencies})
target_compile_definitions(sanitized_reader PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(sanitized_reader PUBLIC -O1 -gline-tables-only -fno-sanitize-recover=all
                                               -fsanitize=fuzzer-no-link,address,undefined)
target_link_options(sanitized_reader PUBLIC -fsanitize=fuzzer,address,undefined)

foreach(parser table cell)
  add_executable(${parser}_fuzzer ${parser}_fuzzer.cpp)
  leanset_compile_options(${parser}_fuzzer)
  target_link_libraries(${parser}_fuzzer PRIVATE sanitized_reader)
endforeach()
