defaults:
  - folder
  - _self_

datasets: ???  # presets, prepared folders, FASTA files, or region files with data.genome=
