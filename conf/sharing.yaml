defaults:
  - folder
  - _self_

runs: ???  # run folders, or one transfer folder
database: JASPAR2024
top: 0.05  # the share of a model's k-mers, by weight, at either end
q_value: 0.1  # below which a match counts
random_sets: 100
expression: null  # a table of genes (rows) by tissues (columns)
tissue: null
expressed_above: 0
seed: 0
cache: ${oc.env:SEQENH_CACHE,data}
