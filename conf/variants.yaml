defaults:
  - trained
  - _self_

vcf: ???
genome: ???
out: null  # null: standard output
