# One layer of motif detectors, each reporting its best site and its total.
defaults:
  - base/network@_here_
  - _self_

name: cnn
filters: [128]
widths: [12]
pools: [8]
pooling: max_mean
pooled_dropout: 0.2
learning_rate: 0.006
averaging: 2
patience: 5
