# A reconstruction: the architecture that won the search of Chen, Fish & Capra (2018) is not
# known to us. This one is the default of the first author's code of that year, and lies inside
# the paper's search space.
defaults:
  - base/network@_here_
  - _self_

name: chen2018_cnn
filters: [128, 128, 128]
widths: [16, 8, 8]
pools: [4, 4, 4]
dropout: 0.25
pooling: flatten
dense: [128]
init: keras
learning_rate: 0.0001
weight_decay: 0.0
batch_size: 256
patience: 5
class_weights: false
both_strands: false
shift: 0
