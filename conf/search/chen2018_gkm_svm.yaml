defaults:
  - gkm_svm
