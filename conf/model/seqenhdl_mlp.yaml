defaults:
  - base/seqenhdl
  - _self_

name: seqenhdl_mlp
filters: [400, 400]
widths: [1, 1]
pools: [1, 1]
dropout: 0.5
pooling: flatten
