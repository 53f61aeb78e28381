# H3K27ac peaks (regions) without H3K4me3 (subtract).
defaults:
  - bed
  - base/hg19
  - _self_

published: the H3K27ac and H3K4me3 peaks of pancreas, on hg19, from the Roadmap Epigenomics Project
subtract: ???
exclude:
  - ${oc.env:SEQENH_GITHUB,https://raw.githubusercontent.com}/Boyle-Lab/Blacklist/master/lists/hg19-blacklist.v2.bed.gz
