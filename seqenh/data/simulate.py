"""A simulated genome with planted motifs, for the demo and the tests."""

from pathlib import Path

import numpy as np

from seqenh import __version__
from seqenh.io.cache import cached
from seqenh.io.files import writing
from seqenh.io.sequences import LETTERS, SOFT_MASK, N, encode
from seqenh.settings.data import DemoData, RegionData, Windowing

_ETS = "ACCGGAAGT"  # the one site that all cell types use
PLANTED = {
    "blood": ["AGATAAGA", "ATGACTCAT", _ETS],  # GATA, AP-1
    "liver": ["CAAAGTCCA", "ATTGCGCAAT", _ETS],  # HNF4, C/EBP
    "immune": ["GAAAGTGAAA", "GGGAATTTCC", _ETS],  # IRF, NF-kB
}
_OF_OTHER_SPECIES = ["TGTTTACTT", "GTCACGTGAC"]  # forkhead, E-box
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


def _enhancer(words: list[str], rng: np.random.Generator) -> np.ndarray:
    """GC-rich, as real ones are, so that unmatched negatives are visibly too easy."""
    codes = _random_bases(np.full(ENHANCER_LENGTH, rng.uniform(0.42, 0.58)), rng)
    for slot in rng.choice(np.arange(1, 9), rng.integers(1, 4), replace=False):
        site = np.frombuffer(encode(words[rng.integers(len(words))]), np.uint8)
        site = _mutated(site if rng.random() < 0.5 else 3 - site[::-1], _SITE_MUTATION_RATE, rng)
        start = 20 * slot + rng.integers(10)
        codes[start : start + len(site)] = site
    return codes


def _chromosome(
    loci: int, repeat: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Its codes, and where each cell type's enhancers start. Every tenth is shared by all."""
    codes = _background((loci + 1) * _BASES_PER_ENHANCER, repeat, rng)
    origins = np.arange(1, loci + 1) * _BASES_PER_ENHANCER + rng.integers(-1500, 500, loci)
    shared, starts = np.arange(loci) % 10 == 9, {}
    for number, (cell_type, words) in enumerate(PLANTED.items()):
        starts[cell_type] = origins + np.where(shared, 0, 700 * number)
        for start, is_shared in zip(starts[cell_type], shared, strict=True):
            codes[start : start + ENHANCER_LENGTH] = _enhancer([_ETS] if is_shared else words, rng)
    return codes, starts


def _evolve(
    codes: np.ndarray, starts: dict[str, np.ndarray], divergence: float, rng: np.random.Generator
) -> np.ndarray:
    """A related species. Enhancers change slowly, or are replaced, partly with sites of its own."""
    evolved = np.where(codes == N, N, _mutated(codes & 3, divergence, rng) | (codes & SOFT_MASK))
    for cell_type, own in starts.items():
        for start in own:
            span = slice(start, start + ENHANCER_LENGTH)
            if rng.random() < 2 * divergence:
                evolved[span] = _enhancer([PLANTED[cell_type][0], *_OF_OTHER_SPECIES], rng)
            else:
                evolved[span] = _mutated(codes[span], divergence / 5, rng)
    return evolved.astype(np.uint8)


def simulate(folder: Path, enhancers: int, cell_type: str = "blood", divergence: float = 0) -> None:
    """Write simulated_genome.fa and simulated_enhancers.bed, the same ones every time.

    All cell types share the genome. `divergence` is the share of neutral bases that have changed.
    """
    rng = np.random.default_rng(0)
    drift = np.random.default_rng(round(divergence * 1e6) + 1)
    repeat = _random_bases(np.full(300, 0.52), rng)
    with (
        writing(folder / "simulated_genome.fa") as fasta,
        writing(folder / "simulated_enhancers.bed") as bed,
    ):
        for number, share in enumerate(np.array_split(np.arange(enhancers), _CHROMOSOMES), 1):
            codes, starts = _chromosome(len(share), repeat, rng)
            codes = _evolve(codes, starts, divergence, drift) if divergence else codes
            bed.writelines(
                f"chr{number}\t{at}\t{at + ENHANCER_LENGTH}\n" for at in starts[cell_type]
            )
            fasta.write(
                f">chr{number} simulated\n{codes.tobytes().translate(_TO_LETTERS).decode()}\n"
            )


def simulated_regions(data: DemoData, cache: Path) -> RegionData:
    """The demo as files in the cache, so that it takes the same path as real data."""
    recipe = data.enhancers, data.cell_type, data.divergence
    folder = cached(cache / "simulated", [__version__, recipe], lambda to: simulate(to, *recipe))
    return RegionData(
        kind="bed",
        genome=folder / "simulated_genome.fa",
        regions=[folder / "simulated_enhancers.bed"],
        **data.model_dump(include=set(Windowing.model_fields)),
    )
