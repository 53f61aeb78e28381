"""Networks and SVMs, and how they are saved."""
