# The library is static, so a program that links it links its dependencies too.
# CMake's search for HDF5 compiles a C file.
enable_language(C)
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/leanset-targets.cmake)
