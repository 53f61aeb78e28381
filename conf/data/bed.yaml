defaults:
  - base/windows
  - _self_

kind: bed
genome: ???  # FASTA (plain, gzip or bgzip) or 2bit
regions: ???  # BED, narrowPeak, broadPeak, MACS .xls or a table with a header

# Steps that pick enhancers from the regions, in this order. Several region files are merged.
first_rows: null  # use only this many rows from the top of each file
states: []  # keep the rows with one of these in the fourth column: 4_Strong_Enhancer, or just 4
subtract: []  # drop the regions that overlap any in these files
tss: null  # drop those near a start site: regions, or a UCSC gene table
tss_distance: 1000
orthologues: null  # drop those with an orthologous peak in this table
orthologue_species: []  # its columns that count; none: all
avoid: []  # more files, selected as the regions are, that no negative may touch
