# @package search
trials: 100  # finished or pruned, over all workers and restarts
workers: 1  # processes; each takes a GPU, or its share of the cores
storage: null  # a database URL, through which other machines can join; null: a file in out=
name: seqenh  # of the study in that storage
metric: auroc  # or loss; on validation rows
prune: true
layers: null  # how many entries the per_layer keys get
space: {}  # keys as in train, each with {low, high, log} or {choices}
