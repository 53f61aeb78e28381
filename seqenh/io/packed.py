"""Sequences on disk at three bases to the byte, each starting on a new byte, as a .npy file."""

from itertools import product
from pathlib import Path

import numba
import numpy as np

from seqenh.errors import InputError
from seqenh.io.files import atomic
from seqenh.io.sequences import Sequences, allocate

_TRIPLES = np.array(list(product(range(5), repeat=3)), np.uint8)
_BYTES_PER_CHUNK = 1 << 22


@numba.njit(cache=True)
def _pack(codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray, out: np.ndarray) -> None:
    place = 0
    for row in range(len(starts)):
        bases = codes[starts[row] : starts[row] + lengths[row]]
        for at in range(0, len(bases), 3):
            last = len(bases) - 1
            out[place] = 25 * bases[at] + 5 * bases[min(at + 1, last)] + bases[min(at + 2, last)]
            place += 1


def write_packed(path: Path, sequences: Sequences) -> None:
    packed = allocate((-(-sequences.lengths // 3)).sum())
    _pack(sequences.codes, sequences.starts, sequences.lengths, packed)
    with atomic(path) as scratch:
        np.save(scratch, packed)


def read_packed(path: Path, lengths: np.ndarray) -> Sequences:
    sizes = -(-lengths // 3)
    try:
        packed = np.load(path, mmap_mode="r").reshape(sizes.sum())
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is cut short, or no longer matches dataset.tsv.") from error
    codes = allocate(3 * len(packed))
    for first in range(0, len(packed), _BYTES_PER_CHUNK):
        chunk = slice(first, first + _BYTES_PER_CHUNK)
        _TRIPLES.take(packed[chunk], axis=0, out=codes.reshape(-1, 3)[chunk], mode="clip")
    return Sequences(codes, 3 * (np.cumsum(sizes) - sizes), lengths)
