defaults:
  - base/windows
  - _self_

kind: bed
genome: ???  # FASTA (plain, gzip or bgzip) or 2bit
regions: ???  # BED, narrowPeak, broadPeak, MACS .xls or a table with a header
