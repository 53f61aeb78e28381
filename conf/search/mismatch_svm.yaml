defaults:
  - base/study
  - _self_

space:
  model:
    C: {low: 0.01, high: 100.0, log: true}
    k: {low: 5, high: 9}
    mismatches: {low: 1, high: 2}
