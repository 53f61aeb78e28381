"""`seqenh explain`: attribute scores to single bases."""

import heapq
import logging
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pandas as pd

from seqenh.analysis.attribution import (
    by_deeplift,
    by_mutagenesis,
    strongest_stretches,
    why_no_deeplift,
)
from seqenh.analysis.matching import SIGNIFICANT, match_motifs
from seqenh.data.records import Records, read_records
from seqenh.errors import InputError
from seqenh.io.databases import load_database
from seqenh.io.files import atomic, writing
from seqenh.io.meme import Motif
from seqenh.io.sequences import LETTERS
from seqenh.io.tables import append_table
from seqenh.models.trained import TrainedModel
from seqenh.progress import progress
from seqenh.report.attributions import attribution_logo
from seqenh.report.page import Page
from seqenh.settings.base import MAX_WINDOW
from seqenh.settings.commands import ExplainSettings
from seqenh.workflows.folder import REPORT, check_folder, output_folder
from seqenh.workflows.streaming import model_in_use, scored, write_rows

log = logging.getLogger(__name__)

_TOLERANCE = 0.01  # of DeepLIFT's sum, in logits
_STRETCH_COLUMNS = ["record", "name", "start", "end", "sequence", "importance"]
_METHODS = {
    "mutagenesis": (
        "A letter's height is what its base adds to the model's logit or decision value, against "
        "the mean of all four bases there."
    ),
    "deeplift": (
        "A letter's height is its base's part in the gap between the record's logit and that of "
        "its dinucleotide shuffles, by DeepLIFT."
    ),
}


class _Drawn(NamedTuple):
    score: float
    record: int
    name: str
    codes: np.ndarray
    importances: np.ndarray


def _named(stretches: pd.DataFrame, database: list[Motif]) -> pd.DataFrame:
    """With each stretch's best match."""
    words = stretches["sequence"].unique()
    motifs = [
        Motif(w, w, np.r_[np.eye(4), [[0.25] * 4]][list(map(LETTERS.index, w))].T, 1) for w in words
    ]
    best = (
        match_motifs(motifs, [0.0] * len(motifs), database)
        .drop_duplicates("motif")
        .set_index("motif")
    )
    return stretches.join(best[["target", "target_name", "q_value"]], on="sequence")


class _Explainer:
    """Writes each record's arrays as it goes, and keeps only the few that the report draws."""

    def __init__(
        self,
        model: TrainedModel,
        settings: ExplainSettings,
        length: int,
        arrays: dict[str, IO[bytes]],
        table: IO[str],
    ) -> None:
        self.model = model
        self.settings = settings
        self.length = length
        self.arrays = arrays
        self.table = table
        self.database = load_database(settings.database, settings.cache)
        self.rng = np.random.default_rng(settings.seed)
        self.drawn: list[_Drawn] = []
        self.stretches, self.done = pd.DataFrame(), 0

    def _one(self, codes: np.ndarray, value: float) -> tuple[np.ndarray, float | None]:
        """Write its arrays, which are zero for a record without codes."""
        planes = np.zeros((3, 4, self.length), np.float32)
        importances, error = np.zeros(0), None
        if len(codes):
            if self.settings.method == "deeplift":
                found = by_deeplift(self.model, codes, value, self.settings.shuffles, self.rng)
            else:
                found = by_mutagenesis(self.model, codes, value)
            own = planes[..., (self.length - len(codes)) // 2 :][..., : len(codes)]
            own[0], own[1], own[2] = np.eye(4, 5)[:, codes], found.hypothetical, found.effects
            importances, error = found.observed(codes), found.error
        for handle, plane in zip(self.arrays.values(), planes, strict=False):
            handle.write(plane.tobytes())
        return importances, error

    def explain(self, records: Records) -> pd.DataFrame:
        table = scored(self.model, records)
        lengths = records.sequences.lengths
        rows = []
        errors = []
        values = self.model.values(records.sequences.take(table["score"].notna().to_numpy()))
        statuses = table["status"].tolist()
        remaining = iter(values[:, 0])
        for row, (name, score) in enumerate(
            progress(table[["name", "score"]].to_numpy(), "explaining")
        ):
            value = np.nan if np.isnan(score) else next(remaining)
            codes = records.sequences[row].copy()
            obstacle = self.settings.method == "deeplift" and why_no_deeplift(
                self.model, len(codes)
            )
            if obstacle and not np.isnan(score):
                statuses[row] = f"not explained: {obstacle}"
            importances, error = self._one(
                codes[: 0 if obstacle or np.isnan(score) else None], value
            )
            errors.append(error)
            if error and error > _TOLERANCE:
                statuses[row] = "DeepLIFT did not converge"
            for start, end in strongest_stretches(importances):
                word = "".join(LETTERS[code] for code in codes[start:end])
                rows.append((self.done + row, name, start, end, word, importances[start:end].sum()))
            if len(importances):
                self.drawn = heapq.nlargest(
                    self.settings.logos,
                    [*self.drawn, _Drawn(score, self.done + row, name, codes, importances)],
                    key=lambda d: d.score,
                )
        stretches = _named(pd.DataFrame(rows, columns=_STRETCH_COLUMNS), self.database)
        append_table(self.table, stretches, header=self.done == 0)
        kept = pd.concat([self.stretches, stretches])
        self.stretches = kept[kept["record"].isin([each.record for each in self.drawn])]
        self.done += len(table)
        table = table.assign(status=statuses, length=lengths, offset=(self.length - lengths) // 2)
        return (
            table.assign(convergence_error=errors) if self.settings.method == "deeplift" else table
        )

    def draw(self, page: Page) -> None:
        for each in self.drawn:
            own = self.stretches[self.stretches["record"] == each.record]
            labels = [
                f"{name}{'' if q < SIGNIFICANT else '?'}" if pd.notna(q) else ""
                for name, q in own[["target_name", "q_value"]].to_numpy()
            ]
            page.text(f"{each.name}: score {each.score:.3f}")
            page.figure(
                attribution_logo(each.codes, each.importances, own.assign(label=labels)),
                "Attributions",
            )


def _survey(records: Iterator[Records], path: Path) -> tuple[int, int]:
    sizes = [(len(part.table), int(part.sequences.lengths.max())) for part in records]
    count = sum(size for size, _ in sizes)
    length = max(longest for _, longest in sizes)
    if length > MAX_WINDOW:
        raise InputError(
            f"{path} has a record of {length:,} bp; explain takes up to {MAX_WINDOW:,}."
        )
    return count, length


def explain(settings: ExplainSettings) -> Path:
    check_folder(settings)
    model = model_in_use(settings)
    if settings.method == "deeplift" and (obstacle := why_no_deeplift(model)):
        raise InputError(f"DeepLIFT cannot explain this model: {obstacle}. Use method=mutagenesis.")
    count, length = _survey(read_records(settings, model.window), settings.input)
    names = ["onehot", "attributions", "effects"][: 2 + (settings.method == "mutagenesis")]
    with output_folder(settings, "explain") as folder:
        with ExitStack() as stack:
            arrays: dict[str, IO[bytes]] = {}
            for name in names:
                arrays[name] = stack.enter_context(
                    stack.enter_context(atomic(folder / f"{name}.npy")).open("wb")
                )
                header = {"descr": "<f4", "fortran_order": False, "shape": (count, 4, length)}
                np.lib.format.write_array_header_1_0(arrays[name], header)
            explainer = _Explainer(
                model,
                settings,
                length,
                arrays,
                stack.enter_context(writing(folder / "stretches.tsv")),
            )
            write_rows(
                map(explainer.explain, read_records(settings, model.window)),
                folder / "records.tsv",
                "records",
            )
        page = Page(
            f"{settings.input.name} as {settings.run.name} sees it",
            f"{count:,} records, by {settings.method}.",
            model.notes,
        )
        page.section(
            "The highest-scoring records",
            f"{_METHODS[settings.method]} Shaded stretches carry their best match, with ? if its "
            f"q-value is {SIGNIFICANT} or more.",
        )
        explainer.draw(page)
        page.write(folder / REPORT)
    log.info("Report: %s", folder / REPORT)
    return folder
