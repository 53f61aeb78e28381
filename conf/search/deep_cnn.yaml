defaults:
  - base/network
  - _self_

layers: {low: 2, high: 3}
space:
  model:
    filters: {choices: [32, 64, 128, 256], per_layer: true}
    widths: {choices: [3, 5, 8, 12], per_layer: true}
    pools: {choices: [2, 3], per_layer: true}
    dense: {choices: [32, 64, 128]}
