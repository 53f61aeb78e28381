kind: fasta
positives: ???
negatives: null  # or leave null and choose negatives=shuffle
test_positives: null  # your own test set, in place of split.test
test_negatives: null
positive_tag: null  # use only the records whose header holds this text, such as a tissue
negative_tag: null
