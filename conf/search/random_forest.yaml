defaults:
  - base/study
  - _self_

space:
  model:
    max_depth: {low: 2, high: 20}
    n_estimators: {low: 10, high: 500, log: true}
    max_features: {low: 1, high: 64, log: true}
