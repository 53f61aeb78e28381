# The degree-2 SVM at the C of Chen, Fish & Capra (2018).
defaults:
  - poly_svm
  - _self_

name: chen2018_poly_svm
C: 0.001
