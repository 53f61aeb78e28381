defaults:
  - base/seqenhdl
  - _self_

name: seqenhdl_bilstm
lstm: 128
pooling: last
dense: [128]
dense_dropout: 0.5
