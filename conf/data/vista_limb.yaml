defaults:
  - vista
  - _self_

vista_tissue: limb
