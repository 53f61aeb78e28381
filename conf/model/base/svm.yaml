# @package model
C: 15  # or a list, from which validation auROC picks one
class_weights: true  # multiply the positives' C by the number of negatives per positive
merge_strands: false  # count a k-mer and its reverse complement as one
tolerance: 0.001  # of the optimality conditions, as in LIBSVM
max_steps: 2000
