# H3K27ac peaks without H3K4me3 (Villar et al. 2015).
defaults:
  - bed
  - base/rheMac2
  - _self_

regions: ${oc.env:SEQENH_EBI,https://www.ebi.ac.uk/biostudies/files}/E-MTAB-2633/rheMac-H3K27Ac_replicated-peaks_macs
subtract:
  - ${oc.env:SEQENH_EBI,https://www.ebi.ac.uk/biostudies/files}/E-MTAB-2633/rheMac-H3K4me3_replicated-peaks_macs
