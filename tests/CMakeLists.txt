find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python3 REQUIRED)

add_compile_options(${light_optimisation})

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC)
leanset_add_sources(test_support ${CMAKE_CURRENT_SOURCE_DIR} SOURCES ${support_sources})
leanset_compile_options(test_support)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC leanset::leanset GTest::gmock rapidcheck fmt::fmt hwy::hwy)

set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
                OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
                PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
                LEANSET=$<TARGET_FILE:leanset_program>)

# Sanitized builds are slow, so each runs only the tests that its sanitizer can learn from. A
# finding needs a status of its own, since tests expect 1 of bad input.
set(chosen_modules ".*")
set(chosen_programs ".*")
set(rank_counts 2 3 7)
if(LEANSET_SANITIZE STREQUAL "thread")
  set(chosen_modules "^(parallel|workflows)$")
  set(chosen_programs "same_results")
  set(rank_counts "")
  set(suppressions ${CMAKE_CURRENT_SOURCE_DIR}/thread_sanitizer.supp)
  list(APPEND environment TSAN_OPTIONS=exitcode=99:halt_on_error=1:suppressions=${suppressions})
elseif(LEANSET_SANITIZE)
  set(chosen_programs "archive|command_line|faults|input_|inspect|report|same_results")
  set(rank_counts 3)
  # Open MPI leaks, so leaks are looked for only in runs without a launcher.
  list(APPEND environment ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
       OMPI_MCA_mca_base_env_list=LSAN_OPTIONS=detect_leaks=0)
endif()

# One program for each module. Suites whose names end in "OnRanks" also run at several rank counts.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/*)
list(FILTER modules INCLUDE REGEX "${chosen_modules}")
foreach(module IN LISTS modules)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*_test.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${module}_test)
  leanset_add_sources(${module}_test ${CMAKE_CURRENT_SOURCE_DIR} SOURCES ${sources})
  leanset_compile_options(${module}_test)
  target_link_libraries(${module}_test PRIVATE test_support)
  add_test(NAME ${module} COMMAND ${module}_test)

  set(uses_ranks "")
  foreach(source IN LISTS sources)
    file(STRINGS ${source} suites REGEX "OnRanks,")
    list(APPEND uses_ranks ${suites})
  endforeach()
  if(uses_ranks)
    foreach(ranks IN LISTS rank_counts)
      add_test(NAME ${module}_on_${ranks}_ranks
               COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:${module}_test>
                       --gtest_filter=*OnRanks.*)
    endforeach()
  endif()
endforeach()

# The real program, checked against independent answers.
file(GLOB program_tests CONFIGURE_DEPENDS program/test_*.py)
list(FILTER program_tests INCLUDE REGEX "/test_(${chosen_programs})[a-z_]*\\.py$")
if(NOT TARGET leanset_python)
  list(FILTER program_tests EXCLUDE REGEX "/test_python_")
endif()
foreach(file IN LISTS program_tests)
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE "test_" "program_" name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider ${file})
  # These send signals at chosen moments, or start services.
  if(name MATCHES "faults|resume|slurm")
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}")
