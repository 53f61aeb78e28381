# The space of Chen, Fish & Capra (2018). They pruned nothing: search.prune=false repeats that.
defaults:
  - base/study
  - _self_

metric: loss
layers: {low: 3, high: 5}
space:
  model:
    learning_rate: {choices: [0.0001, 0.0005, 0.001]}
    filters: {choices: [32, 64, 128, 256, 512], per_layer: true}
    widths: {choices: [4, 8, 16], per_layer: true}
    pools: {choices: [0, 4], per_layer: true}
    dropout: {low: 0.0, high: 0.99, per_layer: true}
    dense: {choices: [32, 64, 128, 256, 512]}
