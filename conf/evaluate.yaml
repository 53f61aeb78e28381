defaults:
  - train
  - trained
  - _self_

rows: auto  # all, or test; auto: test where the data has test files of its own
