# Developing limb as Chen, Fish & Capra (2018) used it. Their file lists the enhancers first.
defaults:
  - bed
  - base/rheMac2
  - _self_

regions: ${oc.env:SEQENH_GITHUB,https://raw.githubusercontent.com}/lingchen42/EnhancerCodeConservation/ac6c0cb4024acb592080baf87c90b468eb026d8e/data/seqs/Mmul_enhancer_and_negative_regions/Limb_Mmul_enhancer_and_negative_region_NEW.bed
first_rows: 88560
