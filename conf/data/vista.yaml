# Human elements that drive expression in a tissue of mouse embryos (Visel et al. 2007).
defaults:
  - bed
  - base/hg38
  - _self_

regions: ${oc.env:SEQENH_VISTA,https://gitlab.com/egsb-mfgl/vista-data/-/raw/main}/locus.tsv.gz
vista_tissue: ???  # a name such as forebrain, or one of the table's codes
