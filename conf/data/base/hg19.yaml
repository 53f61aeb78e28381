# @package data
genome: "${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg19/bigZips/hg19.fa.gz#md5=806c02398f5ac5da8ffd6da2d1d5d1a9"
