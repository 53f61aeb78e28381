# @package data
# SeqEnhDL's rule: strong enhancers (Ernst et al. 2011) as tiles free of repeats and exons.
states: [4_Strong_Enhancer, 5_Strong_Enhancer]
window: 200
tile: true
mask_repeats: true
exclude:
  - ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/database/knownGene.txt.gz
avoid:
  - ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/encodeDCC/wgEncodeBroadHmm/wgEncodeBroadHmmGm12878HMM.bed.gz
  - ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/encodeDCC/wgEncodeBroadHmm/wgEncodeBroadHmmH1hescHMM.bed.gz
  - ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/encodeDCC/wgEncodeBroadHmm/wgEncodeBroadHmmHepg2HMM.bed.gz
  - ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/encodeDCC/wgEncodeBroadHmm/wgEncodeBroadHmmHmecHMM.bed.gz
  - ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/encodeDCC/wgEncodeBroadHmm/wgEncodeBroadHmmHsmmHMM.bed.gz
  - ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/encodeDCC/wgEncodeBroadHmm/wgEncodeBroadHmmHuvecHMM.bed.gz
  - ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/encodeDCC/wgEncodeBroadHmm/wgEncodeBroadHmmK562HMM.bed.gz
  - ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/encodeDCC/wgEncodeBroadHmm/wgEncodeBroadHmmNhekHMM.bed.gz
  - ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/encodeDCC/wgEncodeBroadHmm/wgEncodeBroadHmmNhlfHMM.bed.gz
