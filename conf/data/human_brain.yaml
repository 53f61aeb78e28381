# Developing cortex: H3K27ac peaks of all stages merged, over 1 kb from a start site.
defaults:
  - bed
  - base/hg19
  - _self_

published: the H3K27ac peaks of each stage, on hg19, are in GEO series GSE63648
tss: ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/database/knownGene.txt.gz
exclude:
  - ${oc.env:SEQENH_GITHUB,https://raw.githubusercontent.com}/Boyle-Lab/Blacklist/master/lists/hg19-blacklist.v2.bed.gz
