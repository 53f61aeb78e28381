defaults:
  - dataset
  - folder
