defaults:
  - base/study
  - _self_

space:
  model:
    C: {low: 0.01, high: 100.0, log: true}
    k: {low: 4, high: 7}
    merge_strands: {choices: [false, true]}
