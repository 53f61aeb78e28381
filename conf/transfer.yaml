defaults:
  - contrast
  - _self_

divergence: null  # a table of three columns: two datasets, and how far apart they are
groups: null  # {species:[a,b,c],tissues:[a,d,e]} tests the cells within one against the other's
