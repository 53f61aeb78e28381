"""`seqenh motifs`: what a model learned, matched to a database."""

import logging
from pathlib import Path

from seqenh.analysis.kmers import weight_table
from seqenh.analysis.matching import SIGNIFICANT, match_motifs
from seqenh.analysis.motifs import TOP_SHARE, Learned, given_motifs, learned_motifs, motif_sample
from seqenh.data.dataset import Dataset
from seqenh.errors import InputError
from seqenh.io.databases import load_database
from seqenh.io.meme import Motif, write_meme
from seqenh.io.tables import write_table
from seqenh.models.ensemble import one_output
from seqenh.models.storage import load_model, member_runs
from seqenh.models.trained import TrainedModel
from seqenh.report.motifs import add_given_motifs, add_motifs
from seqenh.report.page import Page
from seqenh.settings.commands import MotifsSettings
from seqenh.workflows.folder import REPORT, check_folder, output_folder

log = logging.getLogger(__name__)


def find_motifs(
    model: TrainedModel,
    sample: Dataset,
    database: list[Motif],
    folder: Path,
    page: Page,
    *,
    top: float = TOP_SHARE,
    most: int | None = None,
) -> Learned:
    """Write the motifs and their matches to the folder and the page."""
    if given := given_motifs(model, sample):
        write_table(folder / "known_motifs.tsv", given.table())
        add_given_motifs(page, given)
        log.info("Known motifs that add most: %s", ", ".join(m.name for m in given.motifs[:5]))
    learned = learned_motifs(model, sample, top=top, most=most)
    write_meme(folder / "motifs.meme", learned.motifs)
    matches = match_motifs(learned.motifs, learned.importances, database)
    write_table(folder / "motif_matches.tsv", matches)
    add_motifs(page, learned, matches, database)
    best = matches.drop_duplicates("motif")
    names = best.loc[best["q_value"] < SIGNIFICANT, "target_name"]
    leading = f", led by {', '.join(names.unique()[:5])}" if len(names) else ""
    log.info("%d learned motifs; %d match the database%s", len(learned.motifs), len(names), leading)
    return learned


def model_and_sample(run: Path, output: str | None, device: str) -> tuple[TrainedModel, Dataset]:
    if len(folds := member_runs(run)) > 1:
        raise InputError(f"each fold learns its own motifs. Choose one, such as {folds[0]}.")
    model = load_model(run, device=device)
    sample = motif_sample(Dataset.from_archive(run))
    if output is None:
        return model, sample
    return one_output(model, output), sample.for_output(output)


def motifs(settings: MotifsSettings) -> Path:
    if settings.out and settings.out.resolve() == settings.run.resolve():
        raise InputError("out= is the run folder itself. Choose another, such as one inside it.")
    check_folder(settings)
    model, sample = model_and_sample(settings.run, settings.output, settings.device)
    database = load_database(settings.database, settings.cache)
    with output_folder(settings, "motifs") as folder:
        source = Path(settings.database).name if settings.database else "no database"
        page = Page(f"Motifs of {settings.run.name}", f"Matched to {source}.", model.notes)
        learned = find_motifs(model, sample, database, folder, page, top=settings.top)
        if not learned.motifs:
            log.warning(learned.method)
        if table := model.kmer_weights():
            write_table(folder / "kmer_weights.tsv", weight_table(table))
        page.write(folder / REPORT)
    log.info("Motifs written to %s", folder)
    return folder
