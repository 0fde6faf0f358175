find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python3 REQUIRED)

add_compile_options(${light_optimisation})

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
leanset_compile_options(test_support)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC leanset::leanset GTest::gmock rapidcheck fmt::fmt hwy::hwy)

set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
                    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
                    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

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
      set_tests_properties(${module}_on_${ranks}_ranks PROPERTIES ENVIRONMENT "${mpi_environment}")
    endforeach()
  endif()
endforeach()

# The real program, checked against independent answers.
file(GLOB program_tests CONFIGURE_DEPENDS program/test_*.py)
foreach(file IN LISTS program_tests)
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE "test_" "program_" name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m pytest -q ${file})
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT "${mpi_environment};LEANSET=$<TARGET_FILE:leanset_program>")
endforeach()
