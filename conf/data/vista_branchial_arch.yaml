defaults:
  - vista
  - _self_

vista_tissue: branchial_arch
