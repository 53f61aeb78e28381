# For commands that read sequences.
input: ???  # FASTA, or regions together with genome=
genome: null
window: null  # for regions: null scores each whole; or a length around its centre, or model for its own
