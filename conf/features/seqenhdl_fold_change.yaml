# SeqEnhDL's plain ratios with the strands apart, but cross-fitted.
defaults:
  - fold_change
  - _self_

scale: raw
merge_strands: false
trim: ${oc.select:data.flank,0}
