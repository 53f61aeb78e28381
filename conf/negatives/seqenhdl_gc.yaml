defaults:
  - gc
  - _self_

gc_tolerance: 0.01
