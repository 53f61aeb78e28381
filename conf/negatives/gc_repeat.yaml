defaults:
  - gc
  - _self_

kind: gc_repeat
repeat_tolerance: 0.05  # in the share of lower-case bases
