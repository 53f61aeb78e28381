# Pairs of k-mers with up to `gaps` bases between them.
defaults:
  - base/svm
  - _self_

name: gappy_svm
kind: spectrum
k: 2
gaps: 1
