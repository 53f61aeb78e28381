defaults:
  - base/study
  - _self_

space:
  model:
    C: {low: 0.01, high: 100.0, log: true}
    gamma: {low: 1.0e-5, high: 1.0, log: true}
