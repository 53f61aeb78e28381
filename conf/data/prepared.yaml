kind: prepared
folder: ???  # made by prepare or train
