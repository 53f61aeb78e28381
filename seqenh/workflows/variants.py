"""`seqenh variants`: score each ALT allele of a VCF against its REF."""

import logging
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from seqenh.analysis.variants import MISMATCH, variant_effects
from seqenh.errors import InputError, examples
from seqenh.io.contigs import map_names
from seqenh.io.genome import Genome, open_genome
from seqenh.io.vcf import stream_alleles
from seqenh.models.trained import OK, TrainedModel
from seqenh.settings.commands import VariantsSettings
from seqenh.workflows.folder import check_file
from seqenh.workflows.streaming import model_in_use, write_rows

log = logging.getLogger(__name__)

_BASES_PER_BATCH, _MOST_PER_BATCH = 1 << 22, 5000


def _effects(model: TrainedModel, genome: Genome, path: Path) -> Iterator[pd.DataFrame]:
    batch = min(_BASES_PER_BATCH // model.window, _MOST_PER_BATCH)
    for number, alleles in enumerate(stream_alleles(path, batch)):
        if number == 0 and len(names := alleles["chrom"].unique()):
            spelling = map_names(names, genome.lengths)
            if not spelling:
                raise InputError(
                    f"{path} has chromosomes such as {examples(names)}, but those of "
                    f"{genome.path.name} are {examples(genome.lengths)}. Rename them, or use the "
                    "matching assembly."
                )
            if changed := [pair for pair in spelling.items() if pair[0] != pair[1]]:
                log.info(
                    "Chromosome names in %s were mapped, such as %s to %s.", path.name, *changed[0]
                )
        yield variant_effects(model, genome, alleles)


def variants(settings: VariantsSettings) -> Path | None:
    check_file(settings, settings.out)
    model = model_in_use(settings)
    genome = open_genome(settings.genome, settings.cache)
    statuses = write_rows(_effects(model, genome, settings.vcf), settings.out, "alleles")
    if statuses[MISMATCH] > statuses[OK]:
        log.warning(
            "Most REF alleles do not match: is this the assembly that they were called on? If "
            "not, the rest match by chance."
        )
    return settings.out
