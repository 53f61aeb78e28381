# One tree on flattened features.
defaults:
  - base/conventional
  - _self_

name: decision_tree
max_depth: 5
