"""k-mer SVMs, trained without a Gram matrix."""
