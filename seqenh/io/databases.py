"""Motif databases: JASPAR's releases, which need no download, or any MEME file."""

from pathlib import Path

import numpy as np

from seqenh.io.cache import cached
from seqenh.io.download import local
from seqenh.io.meme import Motif, read_meme, write_meme
from seqenh.settings.base import JASPAR_RELEASE


def _write_jaspar(release: str, path: Path) -> None:
    from pyjaspar import jaspardb

    motifs = []
    for entry in jaspardb(release=release).fetch_motifs(
        collection="CORE", tax_group=["vertebrates"]
    ):
        counts = np.array([entry.counts[base] for base in "ACGT"], float)
        sites = counts.sum(axis=0)
        motifs.append(Motif(entry.matrix_id, entry.name, counts / sites, round(sites.max())))
    write_meme(path, motifs)


def load_database(name: str | None, cache: Path) -> list[Motif]:
    """A MEME file, or the CORE vertebrate motifs of a JASPAR release such as JASPAR2024."""
    if name is None:
        return []
    if not JASPAR_RELEASE.fullmatch(name):
        return read_meme(local(name, cache))
    folder = cached(
        cache / "motifs", name, lambda target: _write_jaspar(name, target / "core.meme")
    )
    return read_meme(folder / "core.meme")
