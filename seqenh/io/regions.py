"""Region files: BED, narrowPeak, broadPeak, MACS tables and spreadsheet exports."""

import csv
import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from seqenh.errors import InputError
from seqenh.io.files import foreign_format, open_text, wrong_format

COLUMNS = ["chrom", "start", "end", "name", "summit", "line"]
NO_SUMMIT = -1

_Row = tuple[str, int, int, str, int, int]
_EXPECTED = "a region file (chrom, start, end)"
_LARGEST_COORDINATE = 1 << 40
_MOST_TITLE_LINES = 20
_NO_DATA = re.compile(r"""[\s"',;]*(#|$|(track|browser)(\s|$)|sep=)""")
_GROUPED_DIGITS = re.compile(r"\d{1,3}([,' \xa0\u202f]\d{3})+")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_TITLES = {
    "chrom": r"chr|chrom|chromosome|chrname|seqnames?|seqid|contig|scaffold",
    "start": r"(chr|chrom|chromosome|peak|region)?(start|begin)(pos|position|bp)?",
    "end": r"(chr|chrom|chromosome|peak|region)?(end|stop)(pos|position|bp)?",
    "name": r"(peak|region|enhancer)?(name|id)|state",
    "length": r"length|width",
    "absolute_summit": r"abssummit",
    "summit": r"summit|peak",
}


@dataclass(frozen=True)
class _Layout:
    """Which field holds what. Without a header it is BED's order."""

    chrom: int = 0
    start: int = 1
    end: int = 2
    name: int | None = 3
    length: int | None = None
    absolute_summit: int | None = None
    summit: int | None = None


def _splits(line: str) -> Iterator[list[str]]:
    """The ways in which a line may be divided into fields, the likeliest first."""
    for delimiter in "\t;,":
        if delimiter in line:
            fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            yield [field.strip() for field in fields]
    yield [field.strip('"') for field in line.split()]


def _header_layout(line: str) -> _Layout | None:
    for fields in _splits(line):
        titles = [re.sub(r"[^a-z]", "", field.lower()) for field in fields]
        found = {
            role: next((i for i, title in enumerate(titles) if re.fullmatch(pattern, title)), None)
            for role, pattern in _TITLES.items()
        }
        if None not in (found["chrom"], found["start"], found["end"]):
            return _Layout(**found)  # type: ignore[arg-type]
    return None


def _is_unknown_header(line: str) -> bool:
    """Titles that we do not know, such as R's V1 V2 V3, over columns in BED's order."""
    return any(
        len(fields) >= 3 and all(field[:1].isalpha() and field != "NA" for field in fields[:3])
        for fields in _splits(line)
    )


def whole_number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    if _GROUPED_DIGITS.fullmatch(text):
        return int(re.sub(r"\D", "", text))
    value = float(text)
    # 1.000 is one to some and a thousand to others.
    if not value.is_integer() or _DOTTED_THOUSANDS.fullmatch(text):
        raise ValueError(text)
    return int(value)


def _narrow_peak_offset(fields: list[str], start: int, end: int) -> int:
    """Column 10, if this is narrowPeak (or IDR's extension of it) rather than BED10."""
    try:
        offset = whole_number(fields[9])
        signal, significance, _ = (float(field.replace(",", ".")) for field in fields[6:9])
    except ValueError:
        return NO_SUMMIT
    is_thick_span = start <= signal <= significance <= end and signal.is_integer()
    return NO_SUMMIT if is_thick_span or fields[5] not in (".", "+", "-", "*") else offset


def _parse(fields: list[str], layout: _Layout, number: int) -> _Row:
    """Raises ValueError or IndexError if the fields are not a region."""
    chrom = fields[layout.chrom].strip().lstrip("\ufeff")
    start = whole_number(fields[layout.start])
    end = whole_number(fields[layout.end])
    if not chrom or chrom[0] == '"':
        raise ValueError(chrom)
    while not fields[-1]:
        fields.pop()
    # MACS and GRanges tables count from 1, which their length column gives away.
    one_based = layout.length is not None and whole_number(fields[layout.length]) > end - start
    start -= one_based
    if layout.absolute_summit is not None:
        offset = whole_number(fields[layout.absolute_summit]) - one_based - start
    elif layout.summit is not None and fields[layout.summit].isdecimal():
        offset = int(fields[layout.summit])
        offset -= start if offset >= max(start, end - start + 1) else 0
    else:
        offset = _narrow_peak_offset(fields, start, end) if len(fields) in (10, 20) else NO_SUMMIT
    name = fields[layout.name] if layout.name is not None and layout.name < len(fields) else ""
    summit = start + offset if offset >= 0 else NO_SUMMIT
    return chrom, start, end, name.strip().strip('"'), summit, number


def _parse_line(line: str, layout: _Layout, number: int) -> _Row | None:
    try:
        return _parse(line.split("\t"), layout, number)
    except (ValueError, IndexError):
        pass
    for fields in _splits(line):
        try:
            return _parse(fields, layout, number)
        except (ValueError, IndexError):
            continue
    return None


def _has_row_name(line: str, titles: str, layout: _Layout) -> bool:
    """R's write.table starts each row with a name that its header has no title for."""
    one_more = len(next(_splits(line))) == len(next(_splits(titles))) + 1
    shifted, as_titled = (_parse_line(line, way, 0) for way in (_past_row_names(layout), layout))
    return one_more and shifted is not None and (as_titled is None or shifted[1] <= shifted[2])


def _past_row_names(layout: _Layout) -> _Layout:
    return _Layout(*(None if field is None else field + 1 for field in astuple(layout)))  # type: ignore[arg-type]


def checked_row(path: Path, row: _Row) -> _Row:
    _, start, end, _, summit, number = row
    if start < 0 or end < 0 or end > _LARGEST_COORDINATE:
        fault = f"{start}-{end} is not a span on a chromosome. Coordinates count from 0"
    elif start > end:
        fault = f"start {start} lies after end {end}. Put the smaller coordinate first"
    elif summit > end:
        fault = f"the summit lies outside {start}-{end}. Correct it, or keep only three columns"
    else:
        return row
    raise InputError(f"{path} line {number}: {fault}.")


def _not_a_region(path: Path, number: int, line: str) -> InputError:
    return InputError(
        f"{path} line {number}: expected a chromosome, then start and end as whole numbers, but "
        f"found {line[:60]!r}. Correct the line, or start it with #."
    )


def _rows(path: Path) -> Iterator[_Row]:
    layout, titles, started, empty = _Layout(), "", False, True
    unread: list[tuple[int, str]] = []  # a title is forgiven, but only if a header follows it
    with open_text(path) as handle:
        for number, raw_line in enumerate(handle, 1):
            line = raw_line.rstrip("\n")
            if _NO_DATA.match(line):
                continue
            if titles and _has_row_name(line, titles, layout):
                layout = _past_row_names(layout)
            titles = ""
            if row := _parse_line(line, layout, number):
                if unread and (len(unread) > 1 or not _is_unknown_header(unread[0][1])):
                    raise _not_a_region(path, *unread[0])
                unread, started, empty = [], True, False
                yield checked_row(path, row)
            elif header := _header_layout(line):
                layout, titles, started, unread = header, line, True, []
            elif started:
                raise _not_a_region(path, number, line)
            elif not unread and foreign_format(line.strip()):
                raise wrong_format(path, line, _EXPECTED)
            else:
                unread.append((number, line))
                if len(unread) > _MOST_TITLE_LINES:
                    break
    if unread:
        raise _not_a_region(path, *unread[0])
    if empty:
        raise wrong_format(path, "", _EXPECTED)


def stream_regions(path: Path, batch: int = 100_000) -> Iterator[pd.DataFrame]:
    """Regions in file order, 0-based and half-open, with the columns of `COLUMNS`."""
    rows = _rows(path)
    while chunk := list(islice(rows, batch)):
        yield pd.DataFrame(chunk, columns=COLUMNS)


def read_regions(path: Path) -> pd.DataFrame:
    return pd.concat(stream_regions(path), ignore_index=True)


def coordinate_names(regions: pd.DataFrame) -> pd.Series:
    chrom, start, end = (regions[column].astype(str) for column in ("chrom", "start", "end"))
    return chrom + ":" + start + "-" + end
