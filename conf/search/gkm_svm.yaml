defaults:
  - base/study
  - _self_

space:
  model:
    C: {low: 0.01, high: 100.0, log: true}
    l: {low: 10, high: 11}
    k: {low: 5, high: 7}
    centre_weighted: {choices: [false, true]}
