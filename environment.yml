# Everything that building and running leanset needs, for users without root: see docs/install.md.
name: leanset
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - binutils
  - cmake
  - make
  - ninja
  - pkg-config
  - openmpi
  # Open MPI loads UCX, whose later versions add 0.35 s to the start of every process.
  - ucx<1.21
  - eigen
  - ceres-solver=*=cpu*
  - hdf5=*=nompi*
  - libhwy
  - cli11
  - tomlplusplus
  - fmt
  - xxhash
  - zlib
  - libarchive
  - libiconv
  - isa-l
  - fast_float
  - utfcpp
  - libutf8proc
  - libsvm
  - libxgboost=*=cpu*
  - libparquet=*=*cpu
  - simdjson
  # The Python package.
  - python=3.12
  - pip
  - pybind11
  - scikit-build-core>=1.0
  - numpy
  - pandas
  - scikit-learn
  - matplotlib-base
  - xarray
