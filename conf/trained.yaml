# For commands that use a trained model.
run: ???  # a run folder, or a cv folder to average its folds
output: null  # which one, of a model with several
device: auto  # auto, cpu, cuda or cuda:1
cache: ${oc.env:SEQENH_CACHE,data}
