# @package data
genome: "${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/mm9/bigZips/mm9.fa.gz"
