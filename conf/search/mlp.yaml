defaults:
  - base/network
  - _self_

layers: {low: 1, high: 3}
space:
  model:
    filters: {choices: [16, 32, 64, 128], per_layer: true}
    widths: {choices: [1], per_layer: true}
    pools: {choices: [1], per_layer: true}
    dense: {choices: [16, 32, 64]}
