# The peers. Weka comes from the system (Debian's weka and default-jdk-headless), or from WEKA_JAR.
name: leanset-bench
channels: [conda-forge]
dependencies:
  - python=3.12
  - cleanlab
  - faiss-cpu
  - h5py
  - imbalanced-learn
  - lightgbm
  - pandas
  - polars
  - pyarrow
  - py-xgboost-cpu
  # The forest of the Intel extension fails with scikit-learn 1.9.
  - scikit-learn<1.8
  - scikit-learn-intelex
  - skrebate
