run: ???  # a run folder
output: null  # which one, of a model with several; null: all
out: ???  # the file to write
