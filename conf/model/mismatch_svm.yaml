# Each k-mer also counts for those within a few mismatches of it.
defaults:
  - base/svm
  - _self_

name: mismatch_svm
kind: spectrum
k: 5
mismatches: 1
