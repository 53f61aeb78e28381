# SeqEnhDL's gamma is far too large for 800 features, and scores near chance: try gamma=scale.
defaults:
  - base/conventional
  - _self_

name: rbf_svc
C: 1
gamma: 2
