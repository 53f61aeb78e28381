# A simulated genome whose enhancers hold GATA, AP-1 and ETS sites.
defaults:
  - base/windows
  - _self_

kind: demo
enhancers: 3000
