from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
import torch
from helpers import kmers, random_dna, reverse_complement, settings

from seqenh.io.sequences import Sequences
from seqenh.models.svm import hamming
from seqenh.models.svm.model import embed
from seqenh.models.svm.words import WordEmbedding, WordKernel, WordsOnDevice

rng = np.random.default_rng(0)
TEXTS = [random_dna(rng, length) for length in (30, 75, 130, 420)]
TEXTS += [TEXTS[1][:40] + "N" + TEXTS[1][41:], "AT" * 40]


def spectrum(text, k=3):
    return Counter(kmers(text, k))


def mismatch(text):
    words = ["".join(word) for word in product("ACGT", repeat=4)]
    near = (w for kmer in kmers(text, 4) for w in words if sum(map(str.__ne__, w, kmer)) <= 1)
    return Counter(near)


def gappy(text):
    return Counter((gap, w[:2], w[-2:]) for gap in range(3) for w in kmers(text, 4 + gap))


def gapped(text, centre_weighted=False):
    """Gapped 4-mers within 6-mers. LS-GKM weighs an l-mer by its distance from the middle one."""
    counts, places = Counter(), len(text) - 5
    for at in range(places):
        weight = (
            min(int(50 * 0.5 ** (abs(at - places // 2) / 50) + 1), 50) if centre_weighted else 1
        )
        if "N" not in text[at : at + 6]:
            for word in (text[at : at + 6], reverse_complement(text[at : at + 6])):
                for kept in combinations(range(6), 4):
                    counts[kept, tuple(word[i] for i in kept)] += weight
    return counts


GAPPED = "gkm_svm model.kernel=gapped model.l=6 model.k=4 model.d=2"
DEFINITIONS = {
    "spectrum_svm model.k=3": spectrum,
    "spectrum_svm model.k=7": lambda text: spectrum(text, 7),
    "spectrum_svm model.k=4 model.merge_strands=true": lambda text: (
        spectrum(text, 4) + spectrum(reverse_complement(text), 4)
    ),
    "mismatch_svm model.k=4": mismatch,
    "gappy_svm model.gaps=2": gappy,
    "poly_svm model.k=3": spectrum,
    GAPPED: gapped,
    f"{GAPPED} model.centre_weighted=true": lambda text: gapped(text, True),
}


def model_settings(case):
    return settings("train", *f"model={case}".split()).model


def gram(embedding, device):
    units = torch.eye(len(TEXTS), dtype=torch.float64, device=device)
    return torch.stack([embedding.score(embedding.combine(unit)) for unit in units]).cpu().numpy()


def normalised(products):
    return products / np.sqrt(np.outer(np.diag(products), np.diag(products)))


@pytest.mark.parametrize("case", DEFINITIONS)
def test_each_kernel_equals_its_definition(case, device):
    counts = [DEFINITIONS[case](text) for text in TEXTS]
    expected = normalised(
        np.array([[sum(a[w] * b[w] for w in a) for a in counts] for b in counts], float)
    )
    chosen = model_settings(case)
    embedding = embed(chosen, WordKernel(chosen, device), Sequences.from_text(TEXTS))
    np.testing.assert_allclose(
        gram(embedding, device), expected ** (1 + case.startswith("poly")), atol=2e-5
    )
    if (features := embedding.features()) is not None:
        np.testing.assert_allclose((features @ features.T).cpu(), expected, atol=2e-5)


def test_the_estimated_kernel_sums_lsgkms_weights_over_pairs_of_words():
    weights = np.array([0.220005, 0.060412, 0.013319, 0.001775, *[0] * 8])
    np.testing.assert_allclose(
        hamming.estimated_weights(11, 7, 3), weights[:4] / weights[0], atol=5e-6
    )

    def words(*texts):
        return np.array([list(word) for text in texts for word in kmers(text, 11)])

    products = [
        [
            weights[(words(a)[:, None] != words(b, reverse_complement(b))).sum(2)].sum()
            for a in TEXTS
        ]
        for b in TEXTS
    ]
    kernel = WordKernel(model_settings("gkm_svm"), torch.device("cpu"))
    ours = gram(WordEmbedding(kernel, Sequences.from_text(TEXTS)), "cpu")
    np.testing.assert_allclose(ours, normalised(np.array(products)), atol=2e-5)


@pytest.mark.parametrize("case", ["gappy_svm", f"{GAPPED} model.centre_weighted=true"])
def test_the_gpus_way_of_holding_words_gives_the_same_kernel(case):
    kernel = WordKernel(model_settings(case), torch.device("cpu"))
    sequences = Sequences.from_text(TEXTS)
    embedding = WordEmbedding(kernel, sequences)
    expected = gram(embedding, "cpu")
    embedding.words = WordsOnDevice(kernel, sequences)
    np.testing.assert_allclose(gram(embedding, "cpu"), expected, atol=1e-5)
