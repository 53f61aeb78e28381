# Whole chromosomes, or long blocks where they are too few or uneven.
method: chromosome
val: 0.1
test: 0.15
val_chroms: []  # named chromosomes take the place of the share
test_chroms: []
