"""Overrides in, typed settings out. The only layer that knows Hydra."""
