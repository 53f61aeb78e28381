"""The list of commands. It names their code without importing it, to keep --help instant."""

from typing import NamedTuple


class Command(NamedTuple):
    """The function is `seqenh.workflows.NAME.NAME`, and the config is conf/NAME.yaml."""

    settings: str  # module.Class in seqenh.settings
    summary: str
    example: str
    # The key that lists its runs. Settings that are not the command's own then go to those runs.
    listing: str | None = None


_OWN_DATA = "data=bed data.genome=hg38.fa.gz data.regions=enhancers.bed"

COMMANDS = {
    "train": Command(
        "commands.TrainSettings",
        "prepare data, fit a model, test it, extract motifs and write a report",
        f"{_OWN_DATA} out=checkpoints/mine",
    ),
    "prepare": Command(
        "commands.PrepareSettings",
        "only build the dataset: windows, matched negatives and splits",
        f"{_OWN_DATA} negatives.ratio=10 out=mine",
    ),
    "cv": Command(
        "studies.CvSettings",
        "cross-validate a model, with related rows in one fold",
        f"{_OWN_DATA} model=gkm_svm folds=5 out=checkpoints/cv",
    ),
    "compare": Command(
        "studies.ManyRuns",
        "train several models on the same splits, and test their differences",
        f"models=[cnn,gkm_svm] {_OWN_DATA} out=checkpoints/models",
        "models",
    ),
    "transfer": Command(
        "studies.TransferSettings",
        "train on each dataset and test on each",
        "datasets=[human_liver,mouse_liver] model=spectrum_svm out=checkpoints/species",
        "datasets",
    ),
    "contrast": Command(
        "studies.ManyRuns",
        "tell each dataset's enhancers from each other's",
        "datasets=[k562,gm12878,huvec] out=checkpoints/cell_types",
        "datasets",
    ),
    "evaluate": Command(
        "commands.EvaluateSettings",
        "test a trained model on another dataset",
        "run=checkpoints/mine data=mouse_liver out=checkpoints/on_mouse",
    ),
    "tune": Command(
        "studies.TuneSettings",
        "search for a model's best settings with Optuna",
        f"{_OWN_DATA} model=cnn search.trials=100 search.workers=2 out=checkpoints/study",
    ),
    "motifs": Command(
        "commands.MotifsSettings",
        "extract a model's motifs and match them to a database",
        "run=checkpoints/mine database=HOCOMOCO.meme out=motifs",
    ),
    "sharing": Command(
        "commands.SharingSettings",
        "find the transcription factors that several models share",
        "runs=[checkpoints/human,checkpoints/mouse] database=JASPAR2014 out=shared",
    ),
    "predict": Command(
        "commands.PredictSettings",
        "score FASTA records, or regions of a genome",
        "run=checkpoints/mine input=candidates.fa out=scores.tsv",
    ),
    "scan": Command(
        "commands.ScanGenomeSettings",
        "score a genome as a bigWig, and call enhancers in a BED file beside it",
        "run=checkpoints/mine genome=hg38.fa.gz out=scores.bw",
    ),
    "variants": Command(
        "commands.VariantsSettings",
        "score each ALT allele of a VCF against its REF",
        "run=checkpoints/mine vcf=variants.vcf.gz genome=hg38.fa.gz out=effects.tsv",
    ),
    "explain": Command(
        "commands.ExplainSettings",
        "attribute scores to single bases",
        "run=checkpoints/mine input=candidates.fa out=explained",
    ),
    "export": Command(
        "commands.ExportSettings",
        "write a network as ONNX, or an SVM's k-mer weights as deltaSVM reads them",
        "run=checkpoints/mine out=model.onnx",
    ),
    "train_features": Command(
        "commands.TrainFeaturesSettings",
        "train a network on feature and label files made by SeqEnhDL",
        "train_features=a.X.trn train_labels=a.Y.trn test_features=a.X.tst test_labels=a.Y.tst "
        "layout=k_major out=checkpoints/theirs",
    ),
}
