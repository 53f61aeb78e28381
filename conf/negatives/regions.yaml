# Your own regions, cut into windows as the positives are.
kind: regions
regions: ???
ratio: null  # null: all of them
shared: drop  # where the two sets overlap, drop both regions; or keep the positive
