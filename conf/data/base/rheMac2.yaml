# @package data
genome: "${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/rheMac2/bigZips/rheMac2.fa.gz"
