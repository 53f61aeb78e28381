# The square of the spectrum kernel, which weighs every pair of k-mers.
defaults:
  - base/svm
  - _self_

name: poly_svm
kind: spectrum
k: 5
degree: 2
