# Programs outside the project, which use the library in either of the two ways.
cmake_minimum_required(VERSION 3.22)
project(outside CXX)

if(LEANSET_GIT_URL)
  include(FetchContent)
  # Laid out like a build in a checkout, so that ccache can reuse that build's objects.
  FetchContent_Declare(leanset GIT_REPOSITORY ${LEANSET_GIT_URL} GIT_TAG main
                       SOURCE_DIR ${PROJECT_BINARY_DIR}/leanset
                       BINARY_DIR ${PROJECT_BINARY_DIR}/leanset/build
                       PATCH_COMMAND ${CMAKE_COMMAND} -E make_directory build)
  FetchContent_MakeAvailable(leanset)
else()
  find_package(leanset 0.4 REQUIRED)
endif()

add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE leanset::leanset)

find_package(MPI REQUIRED COMPONENTS CXX)
add_executable(on_ranks on_ranks.cpp)
target_link_libraries(on_ranks PRIVATE leanset::leanset MPI::MPI_CXX)

# The library is position-independent, so it can be part of a shared object.
add_library(plugin MODULE main.cpp)
target_link_libraries(plugin PRIVATE leanset::leanset)
