# Boosted stumps on flattened features.
defaults:
  - base/conventional
  - _self_

name: adaboost
n_estimators: 50
