# A simulated species far from the demo's.
defaults:
  - demo
  - _self_

divergence: 0.3
