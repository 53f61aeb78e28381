defaults:
  - base/study
  - _self_

space:
  model:
    C: {low: 0.0001, high: 1.0, log: true}
