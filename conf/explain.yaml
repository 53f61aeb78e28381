defaults:
  - trained
  - input
  - folder
  - _self_

method: mutagenesis  # or deeplift, for networks on one-hot DNA without a BiLSTM
shuffles: 20  # DeepLIFT's dinucleotide-shuffled references for each record
seed: 0
logos: 20  # how many records the report draws, highest scores first
database: JASPAR2024  # names the strongest stretches
