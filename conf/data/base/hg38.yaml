# @package data
genome: "${oc.env:SEQENH_UCSC,https://hgdownload.soe.ucsc.edu/goldenPath}/hg38/bigZips/hg38.fa.gz#md5=1c9dcaddfa41027f17cd8f7a82c7293b"
