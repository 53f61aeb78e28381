# Chen's main model: k-mer counts, scaled to unit length.
defaults:
  - base/svm
  - _self_

name: spectrum_svm
kind: spectrum
k: 5
