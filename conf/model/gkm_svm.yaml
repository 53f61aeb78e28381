# The gapped k-mer SVM, with LS-GKM's defaults.
defaults:
  - base/svm
  - _self_

name: gkm_svm
kind: gkm
kernel: estimated  # LS-GKM's truncated estimated l-mer kernel; or gapped, the plain one
l: 11  # word length
k: 7  # informative positions
d: 3  # most mismatches
centre_weighted: false  # words count for half as much every 50 bp from the middle
C: 1
class_weights: false
merge_strands: true
