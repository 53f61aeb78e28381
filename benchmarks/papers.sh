#!/usr/bin/env bash
# The papers' studies on the real data: bash benchmarks/papers.sh FOLDER [PART ...]
set -euo pipefail
DATA=${SEQENH_TEST_DATA:?set it to the folder of real data}
OUT=${1:?give a folder for the results}
shift
GENOME=data.genome=$DATA/hg19/genome.fa.gz
ENHANCERS=$DATA/hg19/enhancers

cell_types() {
  local sets
  sets=$(printf "$ENHANCERS/%s_dnase_k27ac_distal.bed.gz," K562 GM12878 HUVEC)
  for command in transfer contrast; do
    seqenh $command "datasets=[${sets%,}]" "$GENOME" data.window=200 "out=$OUT/$command"
  done
}

species() {
  local sites=$DATA/sequences/liver_cebpa
  for model in ensemble gkm_svm spectrum_svm; do
    seqenh transfer "datasets=[$sites/human_CEBPA.fa.gz,$sites/mouse_CEBPA.fa.gz]" \
      negatives=shuffle model=$model "out=$OUT/cebpa_$model"
  done
  for q in 0.05 0.5; do
    seqenh sharing "runs=$OUT/cebpa_spectrum_svm" q_value=$q "out=$OUT/sharing_$q" \
      "database=$DATA/motifs/JASPAR_CORE_2014_vertebrates.meme" \
      "expression=$DATA/motifs/JASPAR_2014_tf_expression.txt" tissue=liver
  done
}

liver() {
  local regions=(data=bed "$GENOME" "data.regions=$ENHANCERS/liver_villar2015.bed.gz"
    "data.exclude=$DATA/hg19/annotation/blacklist.v2.bed.gz")
  for kind in random gc gc_repeat flank; do
    seqenh cv experiment=chen2018_svm "${regions[@]}" negatives=$kind folds=10 "out=$OUT/liver_$kind"
  done
}

liver_models() {
  seqenh compare experiment=chen2018 "models=[cnn,spectrum_svm,poly_svm,gkm_svm,ensemble]" \
    data=bed "$GENOME" "data.regions=$ENHANCERS/liver_villar2015.bed.gz" split.test=0.2 \
    "out=$OUT/liver_models"
}

vista() {
  for tissue in forebrain limb; do
    seqenh cv model=spectrum_svm data=fasta "data.positives=$DATA/sequences/vista/vista1500.fa.gz" \
      data.positive_tag=$tissue "data.negatives=$DATA/sequences/vista/randoms1500.fa.gz" \
      split=random split.val=0 folds=10 "out=$OUT/vista_$tissue"
  done
}

seqenhdl() {
  for protocol in as_published cross_fitted; do
    seqenh compare experiment=seqenhdl "models=[mlp,cnn,bilstm]" data=bed "$GENOME" \
      "data.regions=$DATA/hg19/chromhmm/wgEncodeBroadHmmGm12878HMM.bed.gz" "data.states=[4,5]" \
      "data.exclude=$DATA/hg19/annotation/RefSeqExon.bed.gz" features.protocol=$protocol \
      database=null "out=$OUT/seqenhdl_$protocol"
  done
}

for part in ${@:-cell_types species liver liver_models vista seqenhdl}; do
  "$part"
done
