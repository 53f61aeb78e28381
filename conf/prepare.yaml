# The dataset settings of train, so that experiment= works here too.
defaults:
  - train
