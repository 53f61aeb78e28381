defaults:
  - base/network
  - _self_

space:
  model:
    filters: {choices: [32, 64, 128]}
    widths: {low: 8, high: 20}
    lstm: {choices: [16, 32, 64, 128]}
