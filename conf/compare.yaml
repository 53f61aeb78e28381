defaults:
  - folder
  - _self_

models: [ensemble, cnn, gkm_svm, spectrum_svm]  # cnn/fold_change gives one its own features
