# Three layers, which can learn how sites combine if there are enough regions.
defaults:
  - base/network@_here_
  - _self_

name: deep_cnn
filters: [128, 64, 64]
widths: [12, 5, 3]
pools: [4, 2, 2]
dropout: 0.1
pooling: sites
pooled_dropout: 0.1
dense: [64]
batch_size: 128
averaging: 1
patience: 4
