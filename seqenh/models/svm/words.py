"""The spectrum, mismatch, gappy-pair and gapped k-mer kernels. Each model is a table of words."""

from collections.abc import Iterator
from functools import cached_property

import numba
import numpy as np
import torch
from torch.nn import functional

from seqenh.features.kmers import reverse_complements
from seqenh.io.sequences import Sequences
from seqenh.models.svm import hamming, loops, pairs
from seqenh.models.svm.embedding import Embedding
from seqenh.progress import progress
from seqenh.settings.models import GkmSettings, SvmSettings

_MOST_LISTED_FEATURES = 2100  # the solver's work grows with the square of this
_MOST_LISTED_VALUES = 700_000_000
_COUNTS_PER_CHUNK = 1 << 19
_PAIRS_PER_CHUNK = 1 << 32
_PAIRS_PER_TABLE_ENTRY = 150  # what transforming one costs, in comparisons of two words
_CENTRE_WEIGHT = _CENTRE_HALF_LIFE = 50  # LS-GKM's M and H
_GPU_MEMORY_FOR_WORDS = 0.15


class WordKernel:
    """The sum, over all pairs of two sequences' words, of a weight by Hamming distance."""

    def __init__(self, settings: SvmSettings, device: torch.device) -> None:
        self.device, self.merged = device, settings.merge_strands
        profile, gaps = np.ones(1), 0
        if isinstance(settings, GkmSettings):
            length = settings.l
            weigh = {"estimated": hamming.estimated_weights, "gapped": hamming.gapped_weights}
            self.by_distance = weigh[settings.kernel](length, settings.k, settings.d)
            if settings.centre_weighted:
                decay = 0.5 ** (np.arange(6 * _CENTRE_HALF_LIFE) / _CENTRE_HALF_LIFE)
                profile = np.minimum(np.floor(_CENTRE_WEIGHT * decay + 1), _CENTRE_WEIGHT)
        else:
            length, gaps = settings.word_length, settings.gaps or 0
            self.by_distance = hamming.mismatch_weights(length, settings.mismatches)
        self.spelling = loops.Spelling(length, gaps, (profile / profile[0]).astype(np.float32))
        self.size = (gaps + 1) * 4**length

    @property
    def for_pairs(self) -> pairs.Kernel:
        return pairs.Kernel(self.spelling, self.by_distance, 1 + self.merged)

    @cached_property
    def mirror(self) -> torch.Tensor:
        """The number of each word's reverse complement."""
        length, gaps, _ = self.spelling
        origins = 4**length * np.arange(gaps + 1, dtype=np.int32)[:, None]
        return torch.from_numpy((origins + reverse_complements(length)).ravel()).to(self.device)

    @cached_property
    def eigenvalues(self) -> torch.Tensor:
        return hamming.eigenvalues(self.spelling.length, self.by_distance).to(self.device)

    def spread(self, tables: torch.Tensor, scratch: torch.Tensor) -> torch.Tensor:
        """Turn word counts, in place, into each word's kernel with those counts."""
        if len(self.by_distance) > 1:
            hamming.convolve(tables, self.eigenvalues, scratch)
        if self.merged:
            tables += torch.index_select(tables, -1, self.mirror, out=scratch)
        return tables

    def counts(self, sequences: Sequences) -> Iterator[torch.Tensor]:
        """(rows, words) counts, a few rows at a time."""
        step = max(_COUNTS_PER_CHUNK // self.size, 1)
        for first in progress(range(0, len(sequences), step), "counting k-mers"):
            part = sequences.take(slice(first, first + step))
            tables = np.zeros((len(part), self.size + 1), np.float32)
            loops.count_words(spans_of(part), self.spelling, tables)
            yield torch.from_numpy(tables)[:, :-1].contiguous().to(self.device)

    def norms(self, sequences: Sequences) -> np.ndarray:
        """The root of each sequence's kernel with itself; zero if it has no word."""
        squares, costs = np.zeros(len(sequences)), sequences.lengths**2
        cost_of_table = self.size * (_PAIRS_PER_TABLE_ENTRY if len(self.by_distance) > 1 else 10)
        by_table = (costs > cost_of_table) | (self.spelling.gaps > 0)
        if by_table.any():
            sums = [
                (self.spread(counts.clone(), torch.empty_like(counts)) * counts).sum(1)
                for counts in self.counts(sequences.take(by_table))
            ]
            squares[by_table] = torch.cat(sums).cpu().numpy()
        rest = np.flatnonzero(~by_table)
        cuts = np.flatnonzero(np.diff(np.cumsum(costs[rest]) // _PAIRS_PER_CHUNK)) + 1
        for rows in progress(np.split(rest, cuts), "kernel norms"):
            squares[rows] = pairs.squared_norms(spans_of(sequences.take(rows)), *self.for_pairs)
        return np.sqrt(squares)

    @cached_property
    def _distinct_words(self) -> tuple[torch.Tensor, torch.Tensor]:
        """One word of each merged pair, and the factor that makes up for the other."""
        words = torch.arange(self.size, device=self.device)
        if not self.merged:
            return words, torch.ones(self.size, device=self.device)
        words = words[words <= self.mirror]
        return words, torch.where(words == self.mirror[words], 0.5**0.5, 1.0)

    def can_list_features(self, rows: int) -> bool:
        width = self.size // (1 + self.merged)
        small = width <= _MOST_LISTED_FEATURES and rows * width <= _MOST_LISTED_VALUES
        return small and bool(self.eigenvalues.min() > -1e-9)

    def unit_features(self, sequences: Sequences) -> torch.Tensor:
        """(rows, features) of length one, or zero, whose products are the normalised kernel."""
        features = torch.empty(len(sequences), len(self._distinct_words[0]), device=self.device)
        first = 0
        for counts in self.counts(sequences):
            features[first : first + len(counts)] = self.unit_features_of(counts)
            first += len(counts)
        return features

    def unit_features_of(self, counts: torch.Tensor) -> torch.Tensor:
        if len(self.by_distance) > 1:
            roots = self.eigenvalues.clamp(min=0).sqrt()
            hamming.convolve(counts, roots, torch.empty_like(counts))
        if self.merged:
            words, factors = self._distinct_words
            counts = (counts[:, words] + counts[:, self.mirror[words]]) * factors
        return functional.normalize(counts)

    def table_of(self, weights: torch.Tensor) -> torch.Tensor:
        """Weights on the features of a plain spectrum, as weights on all words."""
        words, factors = self._distinct_words
        table = weights.new_zeros(self.size).index_put_((words,), weights * factors)
        return table + table[self.mirror] if self.merged else table


def spans_of(sequences: Sequences) -> loops.Spans:
    return loops.Spans(sequences.codes, sequences.starts, sequences.lengths)


class _WordsOnCpu:
    """Reads words from the base codes at each pass, so it needs no memory of its own."""

    def __init__(self, kernel: WordKernel, sequences: Sequences) -> None:
        self._kernel, self._spans = kernel, spans_of(sequences)

    @cached_property
    def _tables(self) -> np.ndarray:
        words_per_entry = int(self._spans.lengths.sum()) // self._kernel.size
        threads = min(numba.get_num_threads(), 1 + words_per_entry)
        return np.empty((threads, self._kernel.size + 1), np.float32)

    def scatter(self, amounts: torch.Tensor, out: torch.Tensor) -> None:
        loops.scatter(self._spans, self._kernel.spelling, amounts.cpu().numpy(), self._tables)
        first, *others = torch.from_numpy(self._tables)
        for other in others:
            first += other
        out.copy_(first)

    def gather(self, table: torch.Tensor) -> torch.Tensor:
        sums = loops.gather(self._spans, self._kernel.spelling, table.cpu().numpy())
        return torch.from_numpy(sums).to(table.device)


class WordsOnDevice:
    """Keeps every word on the device, where a pass over them is one tensor operation."""

    def __init__(self, kernel: WordKernel, sequences: Sequences) -> None:
        length, gaps, _ = kernel.spelling
        counts = (gaps + 1) * np.maximum(sequences.lengths - length + 1, 0)
        offsets = np.append(0, np.cumsum(counts))
        words = np.empty(offsets[-1], np.uint32)
        weights = np.empty(offsets[-1], np.float32)
        loops.list_words(spans_of(sequences), kernel.spelling, offsets, words, weights)
        arrays = words.view(np.int32), weights, counts, offsets[:-1].astype(np.int32)
        self._words, self._weights, self._counts, self._offsets = (
            torch.from_numpy(array).to(kernel.device) for array in arrays
        )

    def scatter(self, amounts: torch.Tensor, out: torch.Tensor) -> None:
        each = amounts.float().repeat_interleave(self._counts, output_size=len(self._words))
        out.zero_().index_add_(0, self._words, each.mul_(self._weights))

    def gather(self, table: torch.Tensor) -> torch.Tensor:
        sums = functional.embedding_bag(
            self._words, table[:, None], self._offsets, mode="sum", per_sample_weights=self._weights
        )
        return sums.squeeze(1).double()


class WordEmbedding(Embedding):
    """Weights are a table of all words, then a zero for those that span an N."""

    def __init__(self, kernel: WordKernel, sequences: Sequences) -> None:
        self.kernel, self._sequences = kernel, sequences
        norms = torch.from_numpy(kernel.norms(sequences)).to(kernel.device)
        self.scales = torch.where(norms > 0, 1 / norms, 0)
        bytes_needed = 8 * (kernel.spelling.gaps + 1) * int(sequences.lengths.sum())
        fits = kernel.device.type == "cuda" and bytes_needed < min(
            _GPU_MEMORY_FOR_WORDS * torch.cuda.mem_get_info(kernel.device)[0], 8 * 2**31
        )
        self.words = (WordsOnDevice if fits else _WordsOnCpu)(kernel, sequences)

    @cached_property
    def _buffers(self) -> torch.Tensor:
        # Kept, because mapping tables of this size anew costs as much as transforming them.
        return torch.empty(2, self.kernel.size + 16, device=self.kernel.device)

    def combine(self, coefficients: torch.Tensor) -> torch.Tensor:
        """The table is overwritten by the next call."""
        table, scratch = self._buffers[:, : self.kernel.size + 1]
        self.words.scatter(coefficients * self.scales, table)
        self.kernel.spread(table[:-1], scratch[:-1])
        table[-1] = 0
        return table

    def score(self, weights: torch.Tensor) -> torch.Tensor:
        return self.words.gather(weights) * self.scales

    def features(self) -> torch.Tensor | None:
        listable = self.kernel.can_list_features(len(self._sequences))
        return self.kernel.unit_features(self._sequences) if listable else None
