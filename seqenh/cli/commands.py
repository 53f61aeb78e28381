"""The list of commands. It names their code without importing it, to keep --help instant."""

from typing import NamedTuple


class Command(NamedTuple):
    """The function is `seqenh.workflows.NAME.NAME`, and the config is conf/NAME.yaml."""

    settings: str  # a class in seqenh.settings.commands
    summary: str
    example: str


COMMANDS = {
    "train": Command(
        "TrainSettings",
        "prepare data, fit a model, test it, extract motifs and write a report",
        "data=bed data.genome=hg38.fa.gz data.regions=enhancers.bed out=checkpoints/mine",
    ),
    "prepare": Command(
        "PrepareSettings",
        "only build the dataset: windows, matched negatives and splits",
        "data=bed data.genome=hg38.fa.gz data.regions=enhancers.bed negatives.ratio=10 out=mine",
    ),
    "predict": Command(
        "PredictSettings",
        "score FASTA records, or regions of a genome",
        "run=checkpoints/mine input=candidates.fa out=scores.tsv",
    ),
    "motifs": Command(
        "MotifsSettings",
        "extract a model's motifs and match them to a database",
        "run=checkpoints/mine database=HOCOMOCO.meme out=motifs",
    ),
    "export": Command(
        "ExportSettings",
        "write a network as ONNX, or an SVM's k-mer weights as deltaSVM reads them",
        "run=checkpoints/mine out=model.onnx",
    ),
}
