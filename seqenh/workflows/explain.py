"""`seqenh explain`: attribute scores to single bases."""

import heapq
import logging
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from seqenh.analysis.attribution import Attribution, by_deeplift, by_mutagenesis, why_no_deeplift
from seqenh.analysis.stretches import strongest_stretches, with_best_matches
from seqenh.data.records import Records, read_records
from seqenh.errors import InputError
from seqenh.io.arrays import RowWriter, writing_array
from seqenh.io.databases import load_database
from seqenh.io.files import writing
from seqenh.io.meme import Motif
from seqenh.io.sequences import LETTERS
from seqenh.io.tables import append_table
from seqenh.models.trained import TrainedModel
from seqenh.progress import progress
from seqenh.report.attributions import Explained, add_attributions
from seqenh.report.page import Page
from seqenh.settings.base import MAX_WINDOW
from seqenh.settings.commands import ExplainSettings
from seqenh.workflows.folder import REPORT, check_folder, output_folder
from seqenh.workflows.streaming import model_in_use, scored, write_rows

log = logging.getLogger(__name__)

_TOLERANCE = 0.01  # of DeepLIFT's sum, in logits
_STRETCH_COLUMNS = ["record", "name", "start", "end", "sequence", "importance"]
_ARRAYS = {
    "mutagenesis": ["onehot", "attributions", "effects"],
    "deeplift": ["onehot", "attributions"],
}


@dataclass
class _Explainer:
    """Writes each record's arrays as it goes, and keeps only the few that the report draws."""

    model: TrainedModel
    settings: ExplainSettings
    database: list[Motif]
    rng: np.random.Generator
    length: int
    arrays: list[RowWriter]
    stretch_file: IO[str]
    done: int = 0
    best: list[Explained] = field(default_factory=list)
    best_stretches: pd.DataFrame = field(default_factory=pd.DataFrame)

    def _attribute(self, codes: np.ndarray, status: str) -> tuple[Attribution | None, str]:
        if self.settings.method == "mutagenesis":
            return by_mutagenesis(self.model, codes), status
        if obstacle := why_no_deeplift(self.model, len(codes)):
            return None, f"not explained: {obstacle}"
        found = by_deeplift(self.model, codes, self.settings.shuffles, self.rng)
        return found, "DeepLIFT did not converge" if found.error > _TOLERANCE else status

    def _write_arrays(self, codes: np.ndarray, found: Attribution | None) -> None:
        """A record is centred among zeros, and one that was not explained is all zero."""
        planes = np.zeros((3, 4, self.length), np.float32)
        if found:
            own = planes[..., (self.length - len(codes)) // 2 :][..., : len(codes)]
            own[0], own[1], own[2] = np.eye(4, 5)[:, codes], found.hypothetical, found.effects
        for write, plane in zip(self.arrays, planes, strict=False):
            write(plane)

    def _keep(self, record: Explained) -> Iterator[tuple[object, ...]]:
        """Hold the record if it is among the best, and yield its stretches."""
        self.best = heapq.nlargest(self.settings.logos, [*self.best, record], lambda r: r.score)
        for start, end in strongest_stretches(record.importances):
            word = "".join(LETTERS[code] for code in record.codes[start:end])
            yield record.record, record.name, start, end, word, record.importances[start:end].sum()

    def _write_stretches(self, rows: list[tuple[object, ...]]) -> None:
        stretches = with_best_matches(pd.DataFrame(rows, columns=_STRETCH_COLUMNS), self.database)
        append_table(self.stretch_file, stretches, header=self.done == 0)
        known = pd.concat([self.best_stretches, stretches])
        self.best_stretches = known[known["record"].isin([each.record for each in self.best])]

    def explain(self, records: Records) -> pd.DataFrame:
        table, lengths = scored(self.model, records), records.sequences.lengths
        statuses, errors = table["status"].tolist(), np.full(len(table), np.nan)
        stretches: list[tuple[object, ...]] = []
        for row in progress(range(len(table)), "explaining"):
            name, score = table["name"][row], table["score"][row]
            codes, found = records.sequences[row].copy(), None
            if not np.isnan(score):
                found, statuses[row] = self._attribute(codes, statuses[row])
            self._write_arrays(codes, found)
            if found:
                errors[row] = found.error
                record = Explained(score, self.done + row, name, codes, found.observed(codes))
                stretches += self._keep(record)
        self._write_stretches(stretches)
        self.done += len(table)
        table = table.assign(status=statuses, length=lengths, offset=(self.length - lengths) // 2)
        if self.settings.method == "deeplift":
            table["convergence_error"] = errors
        return table


def _shape(records: Iterator[Records], path: Path) -> tuple[int, int, int]:
    sizes = [(len(part.table), int(part.sequences.lengths.max())) for part in records]
    length = max(longest for _, longest in sizes)
    if length > MAX_WINDOW:
        raise InputError(
            f"{path} has a record of {length:,} bp; explain takes up to {MAX_WINDOW:,}."
        )
    return sum(size for size, _ in sizes), 4, length


def explain(settings: ExplainSettings) -> Path:
    check_folder(settings)
    model, method = model_in_use(settings), settings.method
    if method == "deeplift" and (obstacle := why_no_deeplift(model)):
        raise InputError(f"DeepLIFT cannot explain this model: {obstacle}. Use method=mutagenesis.")
    shape = _shape(read_records(settings, model.window), settings.input)
    database = load_database(settings.database, settings.cache)
    rng = np.random.default_rng(settings.seed)
    with output_folder(settings, "explain") as folder:
        with ExitStack() as stack, writing(folder / "stretches.tsv") as stretches:
            paths = (folder / f"{name}.npy" for name in _ARRAYS[method])
            arrays = [stack.enter_context(writing_array(path, shape)) for path in paths]
            explainer = _Explainer(model, settings, database, rng, shape[2], arrays, stretches)
            tables = map(explainer.explain, read_records(settings, model.window))
            write_rows(tables, folder / "records.tsv", "records")
        title = f"{settings.input.name} as {settings.run.name} sees it"
        page = Page(title, f"{shape[0]:,} records, by {method}.", model.notes)
        add_attributions(page, method, explainer.best, explainer.best_stretches)
        page.write(folder / REPORT)
    log.info("Report: %s", folder / REPORT)
    return folder
