find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python3 REQUIRED)

add_compile_options(${light_optimisation})

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
leanset_compile_options(test_support)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC leanset::leanset GTest::gmock rapidcheck fmt::fmt hwy::hwy)

set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
                OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
                PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
                LEANSET=$<TARGET_FILE:leanset_program>)
if(LEANSET_SANITIZE)
  # A finding needs a status of its own, since tests expect 1 of bad input. Open MPI leaks, so
  # leaks are looked for only in runs without a launcher.
  list(APPEND environment ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
       OMPI_MCA_mca_base_env_list=LSAN_OPTIONS=detect_leaks=0)
endif()

# One program for each module. Suites whose names end in "OnRanks" also run at several rank counts.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/*)
foreach(module IN LISTS modules)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*_test.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${module}_test ${sources})
  leanset_compile_options(${module}_test)
  target_link_libraries(${module}_test PRIVATE test_support)
  add_test(NAME ${module} COMMAND ${module}_test)

  set(uses_ranks "")
  foreach(source IN LISTS sources)
    file(STRINGS ${source} suites REGEX "OnRanks,")
    list(APPEND uses_ranks ${suites})
  endforeach()
  if(uses_ranks)
    foreach(ranks 2 3 7)
      add_test(NAME ${module}_on_${ranks}_ranks
               COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:${module}_test>
                       --gtest_filter=*OnRanks.*)
    endforeach()
  endif()
endforeach()

# The real program, checked against independent answers.
file(GLOB program_tests CONFIGURE_DEPENDS program/test_*.py)
foreach(file IN LISTS program_tests)
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE "test_" "program_" name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m pytest -q ${file})
endforeach()

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}")
if(LEANSET_SANITIZE)
  # These install the program, or start it by other means than mpirun.
  set_tests_properties(program_packages program_slurm PROPERTIES DISABLED ON)
endif()
