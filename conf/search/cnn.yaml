defaults:
  - base/network
  - _self_

layers: {low: 1, high: 2}
space:
  model:
    filters: {choices: [32, 64, 128, 256], per_layer: true}
    widths: {choices: [4, 8, 12, 16], per_layer: true}
    pools: {choices: [2, 4, 8], per_layer: true}
    pooling: {choices: [max, max_mean]}
