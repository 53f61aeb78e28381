# Lightning's Trainer arguments. Add any other with +trainer.NAME=VALUE.
max_epochs: 60
min_epochs: null
max_steps: -1
max_time: null
accelerator: auto  # auto, cpu or gpu
devices: 1
num_nodes: 1
strategy: auto
precision: auto  # auto: mixed wherever the hardware gains from it; or 32-true, bf16-mixed, 16-mixed
gradient_clip_val: null
accumulate_grad_batches: 1
limit_train_batches: null
log_every_n_steps: 20
profiler: null
