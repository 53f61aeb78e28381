# @package search
defaults:
  - study
  - _self_

space:
  model:
    learning_rate: {low: 0.0003, high: 0.03, log: true}
    weight_decay: {low: 0.001, high: 1.0, log: true}
    batch_size: {choices: [32, 64, 128]}
    pooled_dropout: {low: 0.0, high: 0.6}
