# The centre-weighted gkm-SVM of Chen, Fish & Capra (2018).
defaults:
  - gkm_svm
  - _self_

name: chen2018_gkm_svm
centre_weighted: true
