defaults:
  - trained
  - input
  - _self_

out: null  # null: standard output
