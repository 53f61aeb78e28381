"""Labelled sequences: windows, negatives and splits."""
