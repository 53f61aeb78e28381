# A simulated cell type with IRF, NF-kB and ETS sites.
defaults:
  - demo
  - _self_

cell_type: immune
