defaults:
  - bed
  - base/hg19
  - base/chromhmm
  - _self_

regions: ${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/encodeDCC/wgEncodeBroadHmm/wgEncodeBroadHmmNhekHMM.bed.gz
