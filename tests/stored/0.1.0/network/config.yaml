seed: 0
data:
  window: 100
  tile: false
  flank: 0
  mask_repeats: false
  exclude: []
  kind: demo
  enhancers: 60
  cell_type: blood
  divergence: 0.0
negatives:
  kind: gc
  ratio: 1.0
  exclude: []
  gc_tolerance: 0.02
  repeat_tolerance: null
split:
  method: chromosome
  val: 0.1
  test: 0.15
  val_chroms: []
  test_chroms: []
cache: /tmp/seqenh/cache
trainer:
  max_epochs: 2
  accelerator: auto
  devices: 1
  num_nodes: 1
  strategy: auto
  precision: auto
  min_epochs: null
  max_steps: -1
  max_time: null
  gradient_clip_val: null
  accumulate_grad_batches: 1
  limit_train_batches: null
  log_every_n_steps: 20
  profiler: null
features:
  kind: fold_change
  ks:
  - 2
  - 3
  controls: 1
  protocol: cross_fitted
  folds: 10
  scale: log
  pseudocount: 2.0
  merge_strands: true
  trim: 0
model:
  kind: network
  name: bilstm
  filters:
  - 4
  widths:
  - 12
  pools:
  - 10
  dropout: 0.2
  share_channels: false
  lstm: 3
  pooling: max
  pooled_dropout: 0.2
  dense: []
  dense_dropout: 0.0
  init: torch
  learning_rate: 0.003
  weight_decay: 0.01
  l2: 0.0
  batch_size: 64
  averaging: 0.0
  patience: 8
  class_weights: true
  both_strands: true
  shift: 8
init: null
database: null
