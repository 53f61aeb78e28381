# A scan with known motifs and a CNN that learns its own, blended and calibrated on validation rows.
defaults:
  - cnn@network
  - _self_

kind: ensemble
name: ensemble
scan:  # null leaves it out, as does null for the network
  name: motif_scan
  motifs: JASPAR2024  # a JASPAR release (vertebrates), or a MEME file
  longest_word: 4  # words of two bases up to this many stand beside the motifs
  penalty: 2.0  # on the squared weights
network:
  patience: 10  # on long windows the loss falls slowly at first
negatives_per_positive: 4  # further matched negatives are drawn, for training only, up to this many
