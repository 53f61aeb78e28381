defaults:
  - random
  - _self_

kind: flank
reach: 10  # how far to either side, in lengths of the positive
