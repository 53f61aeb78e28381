# DanQ (Quang & Xie 2016): a convolution, a BiLSTM and a wide dense layer.
defaults:
  - base/network@_here_
  - _self_

name: danq
filters: [320]
widths: [26]
pools: [13]
dropout: 0.2
lstm: 320
pooling: flatten
pooled_dropout: 0.5
dense: [925]
init: keras
learning_rate: 0.001
batch_size: 100
patience: 5
