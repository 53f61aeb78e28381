defaults:
  - base/study
  - _self_

trials: 2
space:
  model:
    both_strands: {choices: [false, true]}
