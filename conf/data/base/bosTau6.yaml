# @package data
genome: "${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/bosTau6/bigZips/bosTau6.fa.gz"
