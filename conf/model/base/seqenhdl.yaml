# @package model
# The training settings that SeqEnhDL's three networks share.
defaults:
  - network@_here_
  - _self_

init: keras
learning_rate: 0.001
weight_decay: 0.0
batch_size: 512
patience: null
class_weights: false
both_strands: false
shift: 0
