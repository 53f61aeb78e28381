defaults:
  - base/network
  - _self_

space:
  model:
    filters: {choices: [32, 64, 128, 256]}
    widths: {low: 8, high: 20}
