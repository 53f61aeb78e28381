defaults:
  - data: demo
  - negatives: gc
  - split: chromosome
  - features: onehot
  - model: ensemble
  - trainer: default
  - folder
  - _self_
  - experiment: null

seed: 0
cache: ${oc.env:SEQENH_CACHE,data}  # downloads, unpacked genomes and prepared datasets
init: null  # an earlier run to fine-tune
resume: false  # continue the interrupted run in out=
database: JASPAR2024  # motifs are matched to a JASPAR release or a MEME file; null skips matching
