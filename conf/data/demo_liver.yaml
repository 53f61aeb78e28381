# A simulated cell type with HNF4, C/EBP and ETS sites.
defaults:
  - demo
  - _self_

cell_type: liver
