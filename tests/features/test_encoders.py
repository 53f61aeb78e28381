import math
from collections import Counter

import numpy as np
import pytest
import torch
from helpers import bed, build, kmers, reverse_complement, settings
from hypothesis import given
from hypothesis import strategies as st

from seqenh.features.fold_change import fit_fold_change
from seqenh.features.kmers import count_kmers, kmer_names, reverse_complements
from seqenh.features.onehot import one_hot
from seqenh.features.windows import cut_batch
from seqenh.io.sequences import Sequences

dna = st.text("ACGTN", min_size=1, max_size=30)


def codes_of(text):
    return torch.from_numpy(Sequences.from_text([text]).codes)[None]


@given(dna)
def test_one_hot(text):
    assert one_hot(codes_of(text))[0].tolist() == [
        [float(b == base) for b in text] for base in "ACGT"
    ]


@given(st.lists(dna, min_size=1), st.integers(1, 5), st.booleans())
def test_kmer_counts(texts, k, both):
    strands = texts + [reverse_complement(text) for text in texts if both]
    names = kmer_names(np.arange(4**k), k)
    counts = count_kmers(Sequences.from_text(texts), k, both_strands=both)
    assert +Counter(dict(zip(names, counts, strict=True))) == Counter(
        w for t in strands for w in kmers(t, k)
    )
    assert names[reverse_complements(k)].tolist() == [reverse_complement(name) for name in names]


@given(
    st.lists(st.tuples(dna, st.integers(0, 40), st.booleans(), st.integers(-5, 5)), min_size=1),
    st.booleans(),
)
def test_batches_are_filled_flipped_and_shifted(rows, shifted):
    texts, extra, flips, shifts = map(np.array, zip(*rows, strict=True))
    sequences = Sequences.from_text(texts.tolist())
    extents = sequences.lengths + extra
    spans = sequences.starts, sequences.lengths, extents
    batch = cut_batch(
        torch.from_numpy(sequences.codes), *spans, flips=flips, shifts=shifts if shifted else None
    )
    for codes, text, extent, flip, shift in zip(
        batch, texts, extents, flips, shifts * shifted, strict=True
    ):
        filled = ((reverse_complement(text) if flip else text) * 99)[:extent]
        expected = ("N" * 5 + filled + "N" * 99)[5 + shift :][: extents.max()]
        assert "".join("ACGTN"[code] for code in codes) == expected


def plain_features(text, positives, controls, k, features):
    """One row of features, from dictionaries, as the paper describes them."""
    before, after, trim = (k - 1) // 2, k // 2, features.trim

    def centred(sequence):
        padded = "N" * before + sequence + "N" * after
        return [padded[at : at + k] for at in range(trim, len(sequence) - trim)]

    def tally(texts):
        words = [word for sequence in texts for word in centred(sequence) if "N" not in word]
        return Counter(words + [reverse_complement(w) for w in words if features.merge_strands])

    found, background = tally(positives), tally(controls)
    depth = len(positives) / len(controls)
    if features.scale == "raw":
        return [
            found[w] / max(background[w], 1) / depth if found[w] else 0.001 for w in centred(text)
        ]
    prior = features.pseudocount
    return [math.log((found[w] + prior) / (background[w] * depth + prior)) for w in centred(text)]


@pytest.mark.parametrize(
    "overrides",
    [
        ["features.ks=[4,5,9]"],
        [
            "features.ks=[5,11]",
            "features.scale=raw",
            "features.merge_strands=false",
            "features.trim=5",
        ],
        ["features.ks=[7]", "features.protocol=as_published"],
    ],
)
def test_fold_changes_count_the_right_rows(simulated, overrides, device):
    features = settings("train", "features=fold_change", *overrides).features
    prepared = build(*bed(*simulated), "data.window=60", controls=3)
    dataset, controls = prepared.dataset, prepared.controls
    encoder, folds = fit_fold_change(features, dataset, controls, seed=0)
    training = dataset.part("train")
    published = features.protocol == "as_published"
    assert published or len(set(zip(training.groups, folds, strict=True))) == len(
        set(training.groups)
    )

    held_out = next(dataset.part("test").sequences.texts())
    for text, fold in [
        (next(training.sequences.texts()), folds[0]),
        (held_out[:30] + "N" + held_out[30:], 0),
    ]:
        counted = dataset.groups if published else training.groups[folds != fold]
        positives = dataset.take(np.isin(dataset.groups, counted) & (dataset.labels == 1))
        background = controls.take(np.isin(controls.groups, counted))
        texts = [list(side.sequences.texts()) for side in (positives, background)]
        expected = [plain_features(text, *texts, k, features) for k in features.ks]
        got = encoder.to(device)(codes_of(text).to(device), torch.tensor([fold], device=device))
        np.testing.assert_allclose(
            got[0].cpu(), expected, atol=5.1e-4 if features.scale == "raw" else 1e-5
        )
