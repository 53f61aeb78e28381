defaults:
  - base/study
  - _self_

trials: 20
space:
  model:
    n_estimators: {low: 10, high: 500, log: true}
    both_strands: {choices: [false, true]}
