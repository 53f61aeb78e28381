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
  max_epochs: 60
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
features: null
model:
  name: gappy_svm
  C:
  - 1.388
  class_weights: true
  merge_strands: false
  tolerance: 0.001
  max_steps: 2000
  kind: spectrum
  k: 2
  mismatches: 0
  gaps: 3
  degree: 1
init: null
database: null
