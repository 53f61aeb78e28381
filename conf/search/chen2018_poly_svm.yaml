defaults:
  - poly_svm
