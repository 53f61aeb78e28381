"""Simulated inputs that are too large to keep: a genome of any size, regions and variants."""

from pathlib import Path

import numpy as np
import pandas as pd
from xopen import xopen

from seqenh.io.genome import Genome

SPACING = 3000  # between the places where a region may be centred
SITES = [b"AGATAAGA", b"CAAAGTCCA"]  # planted at every second place, in turn
_BLOCK, _LINE, _PATCH = 3_000_000, 50, 250
_CHROMOSOMES, _SMALL_CONTIGS, _SMALL_LENGTH = 24, 3000, 6000


def _letter_tables() -> np.ndarray:
    """For each GC level, the letter that each random byte stands for."""
    shares = [[1 - gc, gc, gc, 1 - gc] for gc in np.linspace(0.3, 0.62, 64)]
    bases = [np.searchsorted(np.cumsum(own) * 128, np.arange(256) + 0.5) for own in shares]
    return np.frombuffer(b"ACGT", np.uint8)[bases].ravel()


def _block(length: int, rng: np.random.Generator) -> np.ndarray:
    """Isochores, with half of the short patches in lower case."""
    levels = (rng.beta(2, 3.5, length // SPACING) * 64).astype(np.uint16) << 8
    noise = np.frombuffer(rng.bytes(length), np.uint8).reshape(-1, SPACING)
    letters = _letter_tables().take(levels[:, None] | noise)
    for number, site in enumerate(SITES):
        letters[number::2, SPACING // 2 :][:, : len(site)] = np.frombuffer(site, np.uint8)
    masked = (rng.random((length // _PATCH, 1)) < 0.5).astype(np.uint8) << 5
    return (letters.reshape(-1, _PATCH) | masked).reshape(-1, _LINE)


def write_genome(path: Path, bases: int) -> dict[str, int]:
    """Plain gzip, as UCSC serves it. Returns the lengths of all but the small contigs."""
    rng, shares = np.random.default_rng(0), np.linspace(5, 1, _CHROMOSOMES)
    sizes = (shares / shares.sum() * bases // (2 * SPACING)).astype(int) * 2 * SPACING
    lengths = {f"chr{number}": int(size) for number, size in enumerate(sizes, 1)}
    small = {f"chrUn_{number}": _SMALL_LENGTH for number in range(_SMALL_CONTIGS)}
    if path.exists():
        return lengths
    with xopen(path, "wb", compresslevel=1, threads=0) as out:
        for name, length in (lengths | small).items():
            out.write(f">{name} simulated\n".encode())
            for start in range(0, length, _BLOCK):
                lines = _block(min(_BLOCK, length - start), rng)
                if start == 0:
                    lines[:20] = ord("N")
                out.write(np.pad(lines, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes())
    return lengths


def write_regions(
    path: Path, lengths: dict[str, int], count: int, width: int, site: int | None = None
) -> Path:
    """Regions centred on planted sites: of one kind, or of any."""
    places = pd.concat(
        pd.DataFrame({"chrom": chrom, "place": np.arange(2, length // SPACING - 1)})
        for chrom, length in lengths.items()
    )
    if site is not None:
        places = places[places["place"] % 2 == site]
    chosen = places.sample(count, random_state=count)
    jitter = np.random.default_rng(count).integers(-60, 60, count)
    starts = chosen["place"] * SPACING + (SPACING - width) // 2 + jitter
    regions = chosen[["chrom"]].assign(start=starts, end=starts + width)
    regions.to_csv(path, sep="\t", header=False, index=False)
    return path


def write_vcf(path: Path, genome: Genome, chrom: str, positions: np.ndarray) -> Path:
    """A transversion at each of the 0-based positions that has a known base."""
    codes = genome.read(chrom, 0, positions.max() + 1)[positions] & 7
    with path.open("w") as out:
        out.write("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n")
        for position, code in zip(positions[codes < 4], codes[codes < 4], strict=True):
            out.write(f"{chrom}\t{position + 1}\t.\t{'ACGT'[code]}\t{'CATG'[code]}\t.\t.\t.\n")
    return path
