# All that decides a dataset. Every command that builds one starts from here.
defaults:
  - data: demo
  - negatives: gc
  - split: chromosome
  - _self_

seed: 0
cache: ${oc.env:SEQENH_CACHE,data}  # downloads, unpacked genomes and prepared datasets
