# For commands that write a folder.
out: null  # null: a new folder under checkpoints/
overwrite: false  # replace the results that are already there
