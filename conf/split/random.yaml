# At random, as in the papers. Related rows still stay together.
defaults:
  - chromosome
  - _self_

method: random
