# Developing cortex: H3K27ac peaks of all stages merged, over 1 kb from a start site.
defaults:
  - bed
  - base/mm9
  - _self_

published: the H3K27ac peaks of each stage, on mm9, are in GEO series GSE63648; data.tss takes start sites or a UCSC gene table
tss: ???
