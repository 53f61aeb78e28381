defaults:
  - trained
  - _self_

genome: ???
regions: null  # scan only these
stride: null  # bases between windows; null: about an eighth of the window
fpr: 0.01  # the share of random genomic windows that pass the threshold for a call
seed: 0
out: ???  # the bigWig; the calls go beside it as .bed
