# The published structure is kept.
defaults:
  - base/network
