defaults:
  - train
  - search: ensemble
  - _self_

