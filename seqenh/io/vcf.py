"""VCF and BCF files, as one row for each ALT allele."""

import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

import cyvcf2
import pandas as pd

from seqenh.errors import InputError
from seqenh.io.files import open_bytes, open_text, wrong_format

COLUMNS = ["chrom", "pos", "id", "ref", "alt"]
NO_ALLELE = "."
_HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"


def _copy_sites(path: Path, out: IO[str]) -> None:
    """htslib refuses what editors do to a file, and reads a bad POS as 0. It gets a clean copy."""
    out.write(_HEADER)
    started = False
    with open_text(path) as handle:
        for number, line in enumerate(handle, 1):
            fields = [field.strip('"') for field in line.split(None, len(COLUMNS))[: len(COLUMNS)]]
            if not fields:
                continue
            if not fields[0].startswith("#"):
                if len(fields) == len(COLUMNS) and fields[1].isdecimal() and fields[3].isalpha():
                    out.write("\t".join([*fields, ".", ".", ".\n"]))
                elif not started:
                    raise wrong_format(path, line, "VCF")
                else:
                    raise InputError(
                        f"{path} line {number}: expected CHROM, POS, ID, REF and ALT, but found "
                        f"{line.strip()[:60]!r}. Correct the line, or start it with #."
                    )
            started = True
    if not started:
        raise wrong_format(path, "", "VCF")
    out.flush()


def _alleles(path: Path) -> Iterator[tuple[str, int, str, str, str]]:
    cyvcf2.cyvcf2.set_htslib_log_level(0)  # it would warn of each contig that the header lacks
    with open_bytes(path) as handle:
        is_binary = handle.read(4) == b"BCF\x02"
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".vcf") as sites:
        if not is_binary:
            _copy_sites(path, sites)
        try:
            for record in cyvcf2.VCF(str(path) if is_binary else sites.name, lazy=True):
                for allele in record.ALT or [NO_ALLELE]:
                    yield record.CHROM, record.start + 1, record.ID or ".", record.REF, allele
        except Exception as error:  # all that cyvcf2 raises
            raise InputError(f"{path} is damaged: {error}") from error


def stream_alleles(path: Path, batch: int) -> Iterator[pd.DataFrame]:
    """A file without variants gives one empty table."""
    alleles = _alleles(path)
    yield pd.DataFrame(list(islice(alleles, batch)), columns=COLUMNS)
    while rows := list(islice(alleles, batch)):
        yield pd.DataFrame(rows, columns=COLUMNS)
