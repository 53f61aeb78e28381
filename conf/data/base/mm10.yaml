# @package data
genome: "${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/mm10/bigZips/mm10.fa.gz"
