defaults:
  - dataset
  - folder
  - trainer: default
  - features: onehot
  - model: cnn
  - _self_

database: JASPAR2024  # motifs are matched to a JASPAR release or a MEME file; null skips matching
