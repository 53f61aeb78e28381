defaults:
  - trained
  - folder
  - _self_

database: JASPAR2024  # a JASPAR release from 2014 to 2026, or a MEME file
top: 0.05  # for a model of k-mers: the share of them, by weight, that is matched
