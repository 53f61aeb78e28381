"""DNA as base codes: one byte per base, A C G T N as 0 1 2 3 4."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from seqenh.errors import InputError

LETTERS = "ACGTN"
N = 4
SOFT_MASK = 8  # added to lower-case bases read from a genome; no dataset keeps it
INVALID = 255
_UNKNOWN_LETTERS = "NRYSWKMBDHVX"
_MOST_IN_MEMORY = 1 << 29
BLANKS = b" \t\r\n\v\f"


def code_table(*, lower_case_offset: int, other: int) -> bytes:
    """A table for `bytes.translate` from letters to codes."""
    table = bytearray([other]) * 256
    for letter, code in {"A": 0, "C": 1, "G": 2, "T": 3, "U": 3}.items():
        table[ord(letter)], table[ord(letter.lower())] = code, code + lower_case_offset
    for letter in _UNKNOWN_LETTERS:
        table[ord(letter)] = table[ord(letter.lower())] = N
    return bytes(table)


_TO_CODES = code_table(lower_case_offset=0, other=INVALID)
_TO_LETTERS = bytes.maketrans(bytes(range(5)), LETTERS.encode())


def encode(text: str) -> bytes:
    """Codes for DNA text. Blanks are skipped, and what is not a base becomes INVALID."""
    return text.encode().translate(_TO_CODES, BLANKS)


def allocate(size: int) -> np.ndarray:
    """Room for codes. Much of it is backed by a temporary file, so it may exceed the memory."""
    if size <= _MOST_IN_MEMORY:
        return np.empty(size, np.uint8)
    with tempfile.TemporaryFile() as backing:
        return np.asarray(np.memmap(backing, np.uint8, "w+", shape=int(size)))


def first_non_base(text: str) -> int:
    return next(index for index, letter in enumerate(text) if INVALID in encode(letter))


@dataclass(frozen=True)
class Sequences:
    """Sequence i is `codes[starts[i] : starts[i] + lengths[i]]`.

    Sequences may overlap or skip parts of `codes`, so subsets and windows cost no copy.
    """

    codes: np.ndarray  # uint8
    starts: np.ndarray  # int64
    lengths: np.ndarray  # int64

    @classmethod
    def packed(cls, codes: np.ndarray, lengths: np.ndarray) -> Self:
        """Sequences that lie end to end in `codes`."""
        lengths = np.array(lengths, dtype=np.int64)
        return cls(codes, np.cumsum(lengths) - lengths, lengths)

    @classmethod
    def from_encoded(cls, records: Sequence[bytes]) -> Self:
        codes = np.frombuffer(bytearray().join(records), dtype=np.uint8)
        return cls.packed(codes, np.array([len(record) for record in records]))

    @classmethod
    def from_text(cls, texts: Iterable[str]) -> Self:
        records = []
        for number, text in enumerate(texts, 1):
            records.append(encode(text))
            if INVALID in records[-1]:
                letter = text[first_non_base(text)]
                raise InputError(f"sequence {number} is not DNA: it holds {letter!r}.")
        return cls.from_encoded(records)

    @classmethod
    def join(cls, parts: Sequence["Sequences"]) -> Self:
        """A packed copy of all the parts' sequences."""
        lengths = np.concatenate([part.lengths for part in parts])
        joined = cls.packed(allocate(lengths.sum()), lengths)
        first = 0
        for part in parts:
            part.copy_into(joined.take(slice(first, first + len(part))))
            first += len(part)
        return joined

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> np.ndarray:
        return self.codes[self.starts[row] : self.starts[row] + self.lengths[row]]

    def take(self, rows: np.ndarray | slice) -> Self:
        starts, lengths = (np.ascontiguousarray(part[rows]) for part in (self.starts, self.lengths))
        return type(self)(self.codes, starts, lengths)

    def copy_into(self, target: "Sequences") -> None:
        _copy(self.codes, self.starts, self.lengths, target.codes, target.starts)

    def texts(self) -> Iterator[str]:
        for row in range(len(self)):
            yield self[row].tobytes().translate(_TO_LETTERS).decode()

    def composition(self) -> "Composition":
        counts = _count(self.codes, self.starts, self.lengths)
        return Composition(
            gc=counts[:, 0] / np.maximum(self.lengths, 1),
            repeat=counts[:, 1] / np.maximum(self.lengths, 1),
            known=self.lengths - counts[:, 2],
            longest_unknown_run=counts[:, 3],
            longest_known_run=counts[:, 4],
        )


def reverse_complement(codes: np.ndarray) -> np.ndarray:
    return np.minimum(codes[::-1] ^ 3, N)


def wipe_soft_mask(sequences: Sequences) -> None:
    np.bitwise_and(sequences.codes, SOFT_MASK - 1, out=sequences.codes)


@dataclass(frozen=True)
class Composition:
    gc: np.ndarray  # share of all bases
    repeat: np.ndarray  # share of soft-masked bases
    known: np.ndarray  # number of A, C, G and T
    longest_unknown_run: np.ndarray
    longest_known_run: np.ndarray


@numba.njit(cache=True)
def _copy(
    codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray, out: np.ndarray, places: np.ndarray
) -> None:
    for row in range(len(starts)):
        source, target = codes[starts[row] :], out[places[row] :]
        for index in range(lengths[row]):
            target[index] = source[index]


@numba.njit(cache=True)
def _count(codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(starts), 5), np.int64)
    for row in range(len(starts)):
        sequence = codes[starts[row] : starts[row] + lengths[row]]
        strong = masked = unknown = run = longest = 0
        for index in range(len(sequence)):
            code = sequence[index]
            strong += (code ^ (code >> 1)) & 1
            masked += code >> 3
            unknown += code == N
        clear = 0 if unknown else len(sequence)
        if unknown:
            for code in sequence:  # a run of N counts up, and a run of bases down
                run = max(run, 0) + 1 if code == N else min(run, 0) - 1
                longest, clear = max(longest, run), max(clear, -run)
        counts[row] = strong, masked, unknown, longest, clear
    return counts
