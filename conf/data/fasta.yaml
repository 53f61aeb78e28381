kind: fasta
positives: ???
negatives: null  # or leave null and choose negatives=shuffle
test_positives: null  # your own test set, in place of split.test
test_negatives: null
