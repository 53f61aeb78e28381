"""A model's k-mers in order of weight, as a table and as motifs."""

import numpy as np
import pandas as pd

from seqenh.features.kmers import kmer_codes, kmer_names, reverse_complements
from seqenh.io.meme import Motif
from seqenh.models.trained import KmerWeights


def ranked_kmers(table: KmerWeights) -> np.ndarray:
    """k-mer numbers by falling weight; of a merged pair of strands, only the first."""
    numbers = np.arange(4**table.k, dtype=np.int32)
    if table.merged_strands:
        numbers = numbers[numbers <= reverse_complements(table.k)]
    return numbers[np.argsort(-table.weights[numbers], kind="stable")]


def weight_table(table: KmerWeights) -> pd.DataFrame:
    ranked = ranked_kmers(table)
    return pd.DataFrame({"kmer": kmer_names(ranked, table.k), "weight": table.weights[ranked]})


def kmer_motifs(numbers: np.ndarray, k: int) -> list[Motif]:
    matrices = np.eye(4)[kmer_codes(numbers, k)].transpose(0, 2, 1)
    names = kmer_names(numbers, k).tolist()
    return [Motif(name, name, matrix, 1) for name, matrix in zip(names, matrices, strict=True)]
