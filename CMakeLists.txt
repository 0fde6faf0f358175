cmake_minimum_required(VERSION 3.22)
project(leanset VERSION 0.4.1 LANGUAGES C CXX
        DESCRIPTION "How much labelled traffic an intrusion detector needs, and how little will do")

option(LEANSET_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LEANSET_PYTHON "Build the Python package, if pybind11 is found" ${PROJECT_IS_TOP_LEVEL})
option(LEANSET_FUZZ "Build the fuzzers, which need Clang" OFF)
option(LEANSET_WERROR "Treat warnings as errors" OFF)
set(LEANSET_SANITIZE OFF CACHE STRING "OFF, address (with UndefinedBehaviorSanitizer) or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)
include(cmake/compile_options.cmake)
include(cmake/unity.cmake)

file(GLOB_RECURSE hot_sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/cli/*.cpp)
file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS src/cli/program/*.cpp)
file(GLOB_RECURSE python_sources CONFIGURE_DEPENDS src/python/*.cpp)
# No time is spent in these, and they compile much faster at a low level of optimisation.
file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS src/report/*.cpp src/results/*.cpp
     src/workflows/*.cpp)
file(GLOB plugin_sources CONFIGURE_DEPENDS src/io/arrow/*.cpp)
list(REMOVE_ITEM hot_sources ${plugin_sources} ${command_sources} ${python_sources} ${cold_sources})
list(REMOVE_ITEM command_sources ${program_sources})
set(source_root ${PROJECT_SOURCE_DIR}/src)

add_library(leanset STATIC)
add_library(leanset::leanset ALIAS leanset)
leanset_add_sources(leanset ${source_root} SOURCES ${hot_sources})
leanset_add_sources(leanset ${source_root} SOURCES ${cold_sources} OPTIONS ${light_optimisation})
leanset_compile_options(leanset)
target_include_directories(leanset PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(leanset PUBLIC MPI::MPI_CXX PRIVATE ${leanset_dependencies})
target_include_directories(leanset SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR} ${XGBOOST_INCLUDE_DIR}
                                                  ${LIBSVM_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
target_include_directories(leanset PRIVATE ${PROJECT_BINARY_DIR}/generated)
include(cmake/embed_layouts.cmake)
include(cmake/parquet.cmake)
file(CONFIGURE OUTPUT generated/release_version.hpp
     CONTENT "constexpr const char* release_version = \"${PROJECT_VERSION}\";\n")

# The commands and their options, for both the program and the Python package.
add_library(leanset_commands STATIC)
leanset_add_sources(leanset_commands ${source_root} SOURCES ${command_sources}
                    OPTIONS ${light_optimisation})
leanset_compile_options(leanset_commands)
target_link_libraries(leanset_commands PUBLIC leanset::leanset fmt::fmt
                                       PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus)

add_executable(leanset_program)
set_target_properties(leanset_program PROPERTIES OUTPUT_NAME leanset)
leanset_add_sources(leanset_program ${source_root} SOURCES ${program_sources}
                    OPTIONS ${light_optimisation})
leanset_compile_options(leanset_program)
target_link_libraries(leanset_program PRIVATE leanset_commands)

if(LEANSET_PYTHON AND NOT LEANSET_SANITIZE AND NOT LEANSET_FUZZ)
  include(cmake/python.cmake)
endif()

if(LEANSET_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(LEANSET_TESTS)
  enable_testing()
  add_subdirectory(tests)
  # For bench/learn_forecast.py.
  add_library(forecast_inputs MODULE EXCLUDE_FROM_ALL bench/forecast_inputs.cpp)
  leanset_compile_options(forecast_inputs)
  target_link_libraries(forecast_inputs PRIVATE leanset::leanset)
endif()
