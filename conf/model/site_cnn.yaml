# One layer of motif detectors on both strands, each counting its sites.
defaults:
  - base/network@_here_
  - _self_

name: site_cnn
filters: [64]
widths: [12]
pools: [8]
mirrored: true
pooling: sites
pooled_dropout: 0.3
learning_rate: 0.01
averaging: 2
patience: 5
