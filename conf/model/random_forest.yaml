# A small forest on flattened features.
defaults:
  - base/conventional
  - _self_

name: random_forest
max_depth: 5
n_estimators: 10
max_features: 1
