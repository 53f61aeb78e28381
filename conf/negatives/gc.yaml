defaults:
  - random
  - _self_

kind: gc
gc_tolerance: 0.02  # the worst match accepted; most are exact
