"""Slow, obvious versions of what the package does fast, and small file makers."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from seqenh.cli.compose import Request
from seqenh.cli.validate import settings_for
from seqenh.data.build import prepare
from seqenh.training.fit import fit, prepare_for
from seqenh.training.fitted import Job

SMALL_DEMO = ["data=demo", "data.enhancers=1200"]
QUICK_SVM = ["model=spectrum_svm", "model.merge_strands=true", "model.C=1", "database=null"]


def settings(command, *overrides):
    return settings_for(Request(command, [str(override) for override in overrides]))


def build(*overrides, controls=0):
    prepared = prepare(settings("prepare", *overrides), controls=controls)
    return prepared if controls else prepared.dataset


def fitted(*overrides):
    chosen = settings("train", *overrides)
    prepared = prepare_for(chosen)
    return fit(prepared, chosen, Job()), prepared.dataset


def held_out_auroc(result, dataset):
    test = dataset.part("test")
    return roc_auc_score(test.labels, result.model.score(test.sequences))


def seqenh_process(*arguments, **options):
    command = [sys.executable, "-m", "seqenh", *map(str, arguments)]
    return subprocess.Popen(command, **options)


def bed(genome, regions):
    return ["data=bed", f"data.genome={genome}", f"data.regions={regions}"]


def random_dna(rng, length, gc=0.5):
    odds = [(1 - gc) / 2, gc / 2, gc / 2, (1 - gc) / 2]
    return "".join(rng.choice(list("ACGT"), length, p=odds))


def reverse_complement(text):
    return text.upper().translate(str.maketrans("ACGT", "TGCA"))[::-1]


def kmers(text, k):
    found = (text[start : start + k] for start in range(len(text) - k + 1))
    return [kmer for kmer in found if "N" not in kmer]


def write_records(path, records):
    """`records` is sequences, or (header, sequence) pairs."""
    pairs = [(f"{path.stem}{i}", r) if isinstance(r, str) else r for i, r in enumerate(records)]
    path.write_text("".join(f">{header}\n{text}\n" for header, text in pairs))
    return path


def read_records(path):
    entries = (entry.split("\n", 1) for entry in path.read_text().split(">")[1:])
    return {header.split()[0]: body.replace("\n", "") for header, body in entries}


def fasta(folder, positives, negatives, **test_files):
    files = {"positives": positives, "negatives": negatives, **test_files}
    paths = {key: write_records(folder / f"{key}.fa", records) for key, records in files.items()}
    return ["data=fasta", *(f"data.{key}={path}" for key, path in paths.items())]


def task(real_data, name):
    folder = real_data / "tasks" / name
    files = zip(
        ("positives", "negatives", "test_positives", "test_negatives"),
        ("train_pos", "train_neg", "test_pos", "test_neg"),
        strict=True,
    )
    return ["data=fasta", *(f"data.{key}={folder / stem}.fa.gz" for key, stem in files)]


def tsv(path):
    return pd.read_csv(path, sep="\t")


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


def coverage(spans, lengths):
    """For each chromosome, how many of the spans cover each base."""
    depth = {chrom: np.zeros(length, int) for chrom, length in lengths.items()}
    for chrom, start, end in spans[["chrom", "start", "end"]].to_numpy():
        depth[chrom][start:end] += 1
    return depth
