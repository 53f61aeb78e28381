# Several datasets, such as species, as one.
kind: pooled
sets: ???  # presets, prepared folders, FASTA files, or region files with data.genome=
orthologues: []  # tables of rows that must share a split
