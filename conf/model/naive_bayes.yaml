# Gaussian naive Bayes on flattened features.
defaults:
  - base/conventional
  - _self_

name: naive_bayes

