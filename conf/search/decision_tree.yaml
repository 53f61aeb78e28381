defaults:
  - base/study
  - _self_

trials: 20
space:
  model:
    max_depth: {low: 1, high: 20}
    both_strands: {choices: [false, true]}
