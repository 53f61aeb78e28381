# @package _global_
# Chen, Fish & Capra (2018): the 5-mer SVM, on whole regions against ten random ones each.
defaults:
  - override /negatives: random
  - override /split: random
  - override /model: spectrum_svm

data:
  window: null
negatives:
  ratio: 10
split:
  val: 0.0
  test: 0.1
