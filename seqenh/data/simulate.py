"""A simulated genome with planted motifs, for the demo and the tests."""

from pathlib import Path

import numpy as np

from seqenh.io.files import writing
from seqenh.io.sequences import LETTERS, SOFT_MASK, N, encode

PLANTED = {
    "GATA": "AGATAAGA",
    "AP-1": "ATGACTCAT",
    "ETS": "ACCGGAAGT",
}
ENHANCER_LENGTH = 200

_CHROMOSOMES = 16
_BASES_PER_ENHANCER = 4000
_SITE_MUTATION_RATE = 0.05
_TO_LETTERS = bytes.maketrans(
    bytes([*range(5), *range(SOFT_MASK, SOFT_MASK + 4)]), (LETTERS + "acgt").encode()
)


def _random_bases(gc: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    strong, coin = rng.random(len(gc)) < gc, rng.integers(0, 2, len(gc))
    return np.where(strong, 1 + coin, 3 * coin).astype(np.uint8)


def _mutated(codes: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
    changed = rng.random(len(codes)) < rate
    return np.where(changed, (codes + rng.integers(1, 4, len(codes))) % 4, codes).astype(np.uint8)


def _background(length: int, repeat: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Isochores, soft-masked copies of one repeat family, and a gap at either end."""
    knots = np.arange(0, length + 2000, 2000)
    gc = np.interp(np.arange(length), knots, rng.uniform(0.3, 0.6, len(knots)))
    codes = _random_bases(gc, rng)
    for start in rng.integers(0, length - len(repeat), length // 2000):
        codes[start : start + len(repeat)] = _mutated(repeat, 0.15, rng) + SOFT_MASK
    codes[:300] = codes[-300:] = N
    return codes


def _enhancer(rng: np.random.Generator) -> np.ndarray:
    """GC-rich, as real ones are, so that unmatched negatives are visibly too easy."""
    codes = _random_bases(np.full(ENHANCER_LENGTH, rng.uniform(0.42, 0.58)), rng)
    words = list(PLANTED.values())
    for slot in rng.choice(np.arange(1, 9), rng.integers(1, 4), replace=False):
        site = np.frombuffer(encode(words[rng.integers(len(words))]), np.uint8)
        site = _mutated(site if rng.random() < 0.5 else 3 - site[::-1], _SITE_MUTATION_RATE, rng)
        start = 20 * slot + rng.integers(10)
        codes[start : start + len(site)] = site
    return codes


def simulate(folder: Path, enhancers: int) -> None:
    """Write simulated_genome.fa and simulated_enhancers.bed, the same ones every time."""
    rng = np.random.default_rng(0)
    repeat = _random_bases(np.full(300, 0.52), rng)
    with (
        writing(folder / "simulated_genome.fa") as fasta,
        writing(folder / "simulated_enhancers.bed") as bed,
    ):
        for number, share in enumerate(np.array_split(np.arange(enhancers), _CHROMOSOMES), 1):
            codes = _background((len(share) + 1) * _BASES_PER_ENHANCER, repeat, rng)
            for slot in range(len(share)):
                start = (slot + 1) * _BASES_PER_ENHANCER + int(rng.integers(-1500, 1500))
                codes[start : start + ENHANCER_LENGTH] = _enhancer(rng)
                bed.write(f"chr{number}\t{start}\t{start + ENHANCER_LENGTH}\n")
            fasta.write(
                f">chr{number} simulated\n{codes.tobytes().translate(_TO_LETTERS).decode()}\n"
            )
