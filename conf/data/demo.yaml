# A simulated genome whose enhancers hold GATA, AP-1 and ETS sites.
defaults:
  - base/windows
  - _self_

kind: demo
enhancers: 3000
cell_type: blood  # or liver or immune, which share the genome and a tenth of the enhancers
divergence: 0.0  # a related species, in which this share of the neutral bases differs
