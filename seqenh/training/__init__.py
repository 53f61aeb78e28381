"""Fitting models. The only layer that knows Lightning and Optuna."""
