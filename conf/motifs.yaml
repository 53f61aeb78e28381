defaults:
  - folder
  - _self_

run: ???  # a run folder
database: JASPAR2024  # a JASPAR release from 2014 to 2026, or a MEME file
device: auto
cache: ${oc.env:SEQENH_CACHE,data}
top: 0.05  # for a model of k-mers: the share of them, by weight, that is matched
