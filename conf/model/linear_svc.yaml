# A linear SVM on flattened features.
defaults:
  - base/conventional
  - _self_

name: linear_svc
C: 0.025
