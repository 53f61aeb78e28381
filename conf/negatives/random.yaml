# Matched in length and chromosome only.
kind: random
ratio: 1  # negatives per positive
exclude: []  # region files that negatives must avoid, besides the positives and data.exclude
