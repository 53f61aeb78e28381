# Developing limb as Chen, Fish & Capra (2018) used it. Their file lists the enhancers first.
defaults:
  - bed
  - base/hg19
  - _self_

regions: ${oc.env:SEQENH_GITHUB,https://raw.githubusercontent.com}/lingchen42/EnhancerCodeConservation/ac6c0cb4024acb592080baf87c90b468eb026d8e/data/seqs/Hsap_enhancer_and_negative_regions/Limb_Hsap_enhancer_and_negative_region.bed
first_rows: 25034  # the lower of the counts in the paper and in its scripts
exclude:
  - ${oc.env:SEQENH_GITHUB,https://raw.githubusercontent.com}/Boyle-Lab/Blacklist/master/lists/hg19-blacklist.v2.bed.gz
