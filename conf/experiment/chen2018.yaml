# @package _global_
# Chen, Fish & Capra (2018): the CNN, on central 3 kb windows against as many random regions.
defaults:
  - override /negatives: random
  - override /split: random
  - override /model: chen2018_cnn

data:
  window: 3000
split:
  val: 0.1
  test: 0.1
trainer:
  max_epochs: 100
