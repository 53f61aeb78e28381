"""Published tables that hold regions: UCSC's genes, VISTA's elements and orthologous peaks."""

import re
from pathlib import Path

import pandas as pd

from seqenh.errors import InputError, examples
from seqenh.io.files import open_text
from seqenh.io.regions import COLUMNS, NO_SUMMIT, checked_row, read_regions, whole_number
from seqenh.io.tables import read_user_table

# knownGene's columns; refGene and its like put a bin number before them.
_GENE = re.compile(
    r"(?:\d+\t)?[^\t]+\t(?P<chrom>[^\t]+)\t(?P<strand>[-+])\t(?P<start>\d+)\t(?P<end>\d+)"
    r"\t\d+\t\d+\t\d+\t(?P<starts>[\d,]+)\t(?P<ends>[\d,]+)"
)
_VISTA_CODES = {
    "forebrain": "fb", "midbrain": "mb", "hindbrain": "hb", "neural_tube": "nt", "limb": "lb",
    "heart": "ht", "branchial_arch": "ba", "eye": "eye",
}  # fmt: skip
NO_ORTHOLOGUE = ("", "-", ".", "NA")


def _regions(path: Path, spans: list[tuple[str, int, int, int]]) -> pd.DataFrame:
    rows = [checked_row(path, (*span[:3], "", NO_SUMMIT, span[3])) for span in spans]
    return pd.DataFrame(rows, columns=COLUMNS)


def _genes(path: Path) -> list[tuple[int, re.Match[str]]]:
    """The lines of a UCSC gene table; none if the file is something else."""
    genes = []
    with open_text(path) as handle:
        for number, line in enumerate(handle, 1):
            if match := _GENE.match(line):
                genes.append((number, match))
            elif line.strip() and line[0] != "#":
                if genes:
                    raise InputError(f"{path} line {number} is not a gene, as the lines above are.")
                break
    return genes


def read_exons_or_regions(path: Path) -> pd.DataFrame:
    exons = []
    for line, gene in _genes(path):
        starts, ends = (re.findall(r"\d+", gene[key]) for key in ("starts", "ends"))
        if len(starts) != len(ends):
            raise InputError(f"{path} line {line}: {len(starts)} exons start, but {len(ends)} end.")
        exons += [(gene["chrom"], int(a), int(b), line) for a, b in zip(starts, ends, strict=True)]
    return _regions(path, exons) if exons else read_regions(path)


def read_starts_or_regions(path: Path) -> pd.DataFrame:
    """The first base of each gene in a gene table, or else the file's regions."""
    starts = []
    for line, gene in _genes(path):
        first = int(gene["start"]) if gene["strand"] == "+" else int(gene["end"]) - 1
        starts.append((gene["chrom"], first, first + 1, line))
    return _regions(path, starts) if starts else read_regions(path)


def read_vista(path: Path, tissue: str) -> pd.DataFrame:
    """The human elements of VISTA's locus table that are active in a tissue, on hg38."""
    table = read_user_table(path, "VISTA's locus table")
    if absent := {"vista_id", "coordinate_hg38", "curation_status", "tissue"} - set(table):
        raise InputError(f"{path} is not VISTA's locus table: it lacks {examples(sorted(absent))}.")
    table = table[table["vista_id"].str.startswith("hs") & (table["curation_status"] == "positive")]
    tissues = table["tissue"].str.split(";").explode().str.strip()
    active = table.loc[tissues.index[tissues == _VISTA_CODES.get(tissue, tissue)].unique()]
    if not len(active):
        known = ", ".join([*_VISTA_CODES, *sorted(set(tissues) - {""})])
        raise InputError(f"{path} has no element active in {tissue!r}. Tissues are: {known}.")
    spans = []
    for line, place in active["coordinate_hg38"].items():
        match = re.fullmatch(r"(\S+):(\d+)-(\d+)", place)
        # One with no place on hg38 is dropped later, and listed, as on no chromosome.
        spans.append(
            (match[1], int(match[2]) - 1, int(match[3]), line) if match else ("none", 0, 0, line)
        )
    return _regions(path, spans).assign(name=active["vista_id"].to_numpy())


def read_orthologues(path: Path) -> tuple[pd.DataFrame | None, pd.DataFrame]:
    """Each line's own span, if the table opens with chrom, start and end; and its other cells."""
    table = read_user_table(path, "a table of orthologues")
    if table.shape[1] < 3 or not table.iloc[:, 1:3].stack().str.match(r"\d").mean() > 0.5:
        return None, table
    if table.columns[1][0].isdecimal():
        raise InputError(
            f"{path} has no line of titles. Add one: chrom, start, end, id, then species."
        )
    places = []
    for line, chrom, start, end in table.iloc[:, :3].itertuples():
        try:
            places.append((chrom, whole_number(start), whole_number(end), line))
        except ValueError:
            raise InputError(
                f"{path} line {line}: {start!r} and {end!r} are not a start and an end."
            ) from None
    spans = _regions(path, places)
    return spans.set_axis(table.index), table.iloc[:, 3:]
