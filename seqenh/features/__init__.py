"""Base codes to model input."""
