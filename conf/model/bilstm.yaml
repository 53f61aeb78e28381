# A BiLSTM reading motif scores: on raw bases it learns little from a few thousand regions.
defaults:
  - base/network@_here_
  - _self_

name: bilstm
filters: [64]
widths: [12]
pools: [10]
dropout: 0.2
lstm: 32
pooling: max
pooled_dropout: 0.2
