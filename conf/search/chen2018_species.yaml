# Their second stage: a structure is kept, and only regularisation is searched. The ranges are ours.
defaults:
  - base/study
  - _self_

trials: 30
metric: loss
space:
  model:
    dropout: {low: 0.0, high: 0.8}
    l2: {low: 1.0e-7, high: 0.01, log: true}
