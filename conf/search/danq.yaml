defaults:
  - base/network
  - _self_

space:
  model:
    filters: {choices: [80, 160, 320]}
    lstm: {choices: [80, 160, 320]}
    dense: {choices: [64, 256, 925]}
