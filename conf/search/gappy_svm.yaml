defaults:
  - base/study
  - _self_

space:
  model:
    C: {low: 0.01, high: 100.0, log: true}
    k: {low: 2, high: 4}
    gaps: {low: 1, high: 4}
