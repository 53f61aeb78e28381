# A simulated species close to the demo's.
defaults:
  - demo
  - _self_

divergence: 0.1
