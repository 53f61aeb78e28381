"""k-mers as numbers: two bits per base, the first base highest. Those with an N are skipped."""

from functools import cache

import numba
import numpy as np

from seqenh.io.sequences import LETTERS, N, Sequences


@numba.njit(cache=True)
def _count(
    codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray, k: int, both: bool, out: np.ndarray
) -> None:
    for row in range(len(starts)):
        kmer = mirrored = known = 0
        for code in codes[starts[row] : starts[row] + lengths[row]]:
            kmer = (kmer << 2 | code & 3) & (len(out) - 1)
            mirrored = mirrored >> 2 | (3 - (code & 3)) << 2 * (k - 1)
            known = 0 if code == N else known + 1
            if known >= k:
                out[kmer] += 1
                if both:
                    out[mirrored] += 1


def count_kmers(sequences: Sequences, k: int, *, both_strands: bool) -> np.ndarray:
    """(4**k,) occurrences over all the sequences."""
    counts = np.zeros(4**k, np.int32)
    _count(sequences.codes, sequences.starts, sequences.lengths, k, both_strands, counts)
    return counts


@cache
def reverse_complements(k: int) -> np.ndarray:
    """For each k-mer, the number of its reverse complement."""
    numbers = np.zeros(1, np.int32)
    for position in range(k):
        numbers = (
            numbers[:, None] + (np.arange(3, -1, -1, dtype=np.int32) << 2 * position)
        ).ravel()
    return numbers


def kmer_codes(numbers: np.ndarray, k: int) -> np.ndarray:
    """(k-mers, k) base codes."""
    return np.stack([(numbers >> 2 * place & 3).astype(np.uint8) for place in range(k)[::-1]], 1)


def kmer_names(numbers: np.ndarray, k: int) -> np.ndarray:
    letters = np.frombuffer(LETTERS.encode(), np.uint8)[kmer_codes(numbers, k)]
    return letters.view(f"S{k}").ravel().astype(str)
