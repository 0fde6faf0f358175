# The least versions are those of Debian 12. find_package cannot check them, because most of these
# packages would then refuse a newer major version too.
function(leanset_require_version name found least)
  if(found VERSION_LESS least)
    message(FATAL_ERROR "leanset needs ${name} ${least} or later, but found ${found}. Its conda "
                        "environment has newer libraries: see 'With conda' in docs/install.md.")
  endif()
endfunction()

macro(leanset_find_package name least)
  find_package(${name} REQUIRED ${ARGN})
  leanset_require_version(${name} "${${name}_VERSION}" ${least})
endmacro()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  leanset_require_version(GCC ${CMAKE_CXX_COMPILER_VERSION} 12)
endif()

# With a conda environment's compiler, CMake would otherwise take some headers from the system.
string(FIND "${CMAKE_CXX_COMPILER}" "$ENV{CONDA_PREFIX}/" place_in_compiler)
if(DEFINED ENV{CONDA_PREFIX} AND place_in_compiler EQUAL 0)
  list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
leanset_find_package(Eigen3 3.4 NO_MODULE)
leanset_find_package(Ceres 2.1)
leanset_find_package(HDF5 1.10.7 COMPONENTS C HL)
leanset_find_package(hwy 1.0.3)
leanset_find_package(fmt 9.1)
find_package(ZLIB REQUIRED)
leanset_find_package(LibArchive 3.6)
find_package(Iconv REQUIRED)
leanset_find_package(FastFloat 3.9)
leanset_find_package(CLI11 2.1)
leanset_find_package(tomlplusplus 3.3)
leanset_find_package(simdjson 3.0.1)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
leanset_require_version(xxHash ${xxhash_VERSION} 0.8.1)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
leanset_require_version(ISA-L ${isal_VERSION} 2.30)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(LIBSVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm REQUIRED)
find_library(LIBSVM_LIBRARY svm REQUIRED)
find_path(XGBOOST_INCLUDE_DIR xgboost/c_api.h REQUIRED)
find_library(XGBOOST_LIBRARY xgboost REQUIRED)
file(READ ${XGBOOST_INCLUDE_DIR}/xgboost/version_config.h xgboost_header)
string(REGEX MATCH "VER_MAJOR ([0-9]+).*VER_MINOR ([0-9]+)" xgboost_header "${xgboost_header}")
leanset_require_version(XGBoost ${CMAKE_MATCH_1}.${CMAKE_MATCH_2} 1.7)

set(leanset_dependencies
    Threads::Threads Eigen3::Eigen Ceres::ceres HDF5::HDF5 hdf5::hdf5_hl hwy::hwy hwy::hwy_contrib
    fmt::fmt ZLIB::ZLIB LibArchive::LibArchive PkgConfig::xxhash
    PkgConfig::isal Iconv::Iconv FastFloat::fast_float tomlplusplus::tomlplusplus ${LIBSVM_LIBRARY}
    ${XGBOOST_LIBRARY} simdjson::simdjson ${UTF8PROC_LIBRARY} ${CMAKE_DL_LIBS})
