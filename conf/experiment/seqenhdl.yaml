# @package _global_
# SeqEnhDL (Wang et al. 2021): repeat-free tiles of 200 bp, as positional fold changes.
defaults:
  - override /negatives: seqenhdl_gc
  - override /split: random
  - override /features: seqenhdl_fold_change
  - override /model: seqenhdl_cnn

data:
  window: 200
  tile: true
  flank: 5
  mask_repeats: true
split:
  val: 0.24
  test: 0.2
trainer:
  max_epochs: 10
