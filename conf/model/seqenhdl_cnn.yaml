defaults:
  - base/seqenhdl
  - _self_

name: seqenhdl_cnn
filters: [32, 64]
widths: [4, 5]
pools: [4, 5]
share_channels: true
pooling: flatten
pooled_dropout: 0.5
