defaults:
  - folder
  - model: seqenhdl_cnn
  - trainer: default
  - _self_

train_features: ???  # one row of numbers per sequence
train_labels: ???  # "1 0" for an enhancer, "0 1" otherwise
test_features: ???
test_labels: ???
layout: ???  # k_major, as SeqEnhDL's encoder writes; position_major, as its README says
channels: 4
val: 0.3
seed: 0
resume: false
trainer:
  max_epochs: 10
