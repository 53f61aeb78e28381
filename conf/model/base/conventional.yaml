# @package model
# SeqEnhDL's comparators: scikit-learn's classifiers on flattened features, at its settings.
kind: conventional
both_strands: false  # train on both strands, and score their mean
