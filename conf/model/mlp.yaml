# Dense layers applied to each position on its own, as in SeqEnhDL, then pooled.
defaults:
  - base/network@_here_
  - _self_

name: mlp
filters: [32, 32]
widths: [1, 1]
pools: [1, 1]
pooling: max_mean
dense: [32]
