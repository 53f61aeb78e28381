defaults:
  - base/study
  - _self_

prune: false  # epochs show the network alone, which says little about the blend
space:
  model:
    scan:
      penalty: {low: 0.3, high: 30.0, log: true}
    network:
      filters: {choices: [64, 128, 256]}
      widths: {low: 8, high: 20}
      learning_rate: {low: 0.0003, high: 0.03, log: true}
      pooled_dropout: {low: 0.0, high: 0.6}
