"""`seqenh motifs`: what a model learned, matched to a database."""

import logging
from pathlib import Path

import pandas as pd

from seqenh.analysis.kmers import weight_table
from seqenh.analysis.matching import SIGNIFICANT, load_database, match_motifs
from seqenh.analysis.motifs import Learned, learned_motifs
from seqenh.data.dataset import Dataset
from seqenh.errors import InputError
from seqenh.io.meme import Motif, write_meme
from seqenh.io.tables import write_table
from seqenh.models.storage import load_model
from seqenh.report.page import Page
from seqenh.report.sections import add_motifs
from seqenh.settings.commands import MotifsSettings
from seqenh.workflows.folder import REPORT, check_folder, output_folder

log = logging.getLogger(__name__)

SAMPLE_FOLDER = "motif_sample"


def write_motifs(learned: Learned, database: list[Motif], folder: Path) -> pd.DataFrame:
    """Write the motifs and their matches, and return the matches."""
    write_meme(folder / "motifs.meme", learned.motifs)
    matches = match_motifs(learned.motifs, learned.importances, database)
    write_table(folder / "motif_matches.tsv", matches)
    best = matches.drop_duplicates("motif")
    names = best.loc[best["q_value"] < SIGNIFICANT, "target_name"]
    leading = f", led by {', '.join(names.unique()[:5])}" if len(names) else ""
    log.info("%d motifs; %d match the database%s", len(learned.motifs), len(names), leading)
    return matches


def motifs(settings: MotifsSettings) -> Path:
    if settings.out and settings.out.resolve() == settings.run.resolve():
        raise InputError(
            "out= is the run folder itself. Choose another, such as a folder inside it."
        )
    check_folder(settings)
    model = load_model(settings.run, device=settings.device)
    database = load_database(settings.database, settings.cache)
    learned = learned_motifs(
        model, Dataset.from_export(settings.run / SAMPLE_FOLDER), top=settings.top
    )
    if not learned.motifs:
        raise InputError(f"{settings.run} yields no motifs. {learned.method}")
    with output_folder(settings, "motifs") as folder:
        matches = write_motifs(learned, database, folder)
        if table := model.kmer_weights():
            write_table(folder / "kmer_weights.tsv", weight_table(table))
        source = Path(settings.database).name if settings.database else "no database"
        page = Page(f"Motifs of {settings.run.name}", f"Matched to {source}.", model.notes)
        add_motifs(page, learned, matches, database)
        page.write(folder / REPORT)
    log.info("Motifs written to %s", folder)
    return folder
