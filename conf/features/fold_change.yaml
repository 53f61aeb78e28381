# At each position, how enriched in enhancers the k-mer centred there is.
kind: fold_change
ks: [5, 7, 9, 11]
controls: 3  # GC-matched background windows per positive; 0 counts the training negatives
protocol: cross_fitted  # as_published lets test labels into the features and inflates every score
folds: 10  # for cross-fitting
scale: log  # log ratio with a pseudocount; raw: SeqEnhDL's plain ratio with a floor of 0.001
pseudocount: 2
merge_strands: true
trim: 0  # positions left out at each end, where data.flank has added context
