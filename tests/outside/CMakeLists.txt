# A program outside the project, which uses the library in either of the two ways.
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
  find_package(leanset 0.1 REQUIRED)
endif()

add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE leanset::leanset)
