defaults:
  - train
  - _self_

folds: 5
