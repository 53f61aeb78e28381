"""scan, variants, explain and export."""

import codecs
import gzip

import cyvcf2
import numpy as np
import onnxruntime
import pandas as pd
import pybigtools
import pytest
from helpers import bed, random_dna, read_records, tsv, write_records

import seqenh

HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"


@pytest.fixture(params=["default_run", "svm_run"])
def run(request):
    return request.getfixturevalue(request.param)


def scanned(run, genome, folder, *more):
    out = seqenh.run("scan", f"run={run}", f"genome={genome}", f"out={folder}/s.bw", *more)
    track = pybigtools.open(str(out))
    rows = [(chrom, *record) for chrom in track.chroms() for record in track.records(chrom)]
    calls = pd.read_csv(folder / "s.bed", sep="\t", header=None).iloc[:, :3].to_numpy()
    return pd.DataFrame(rows, columns=["chrom", "start", "end", "score"]), calls


def test_a_scan_scores_as_predict_does_skips_gaps_and_calls_enhancers(
    run, simulated, tmp_path, device
):
    texts = dict(list(read_records(simulated[0]).items())[8:11]) | {"tiny": "ACGT"}
    genome = write_records(tmp_path / "g.fa", texts.items())
    track, calls = scanned(run, genome, tmp_path, "stride=20", "fpr=0.03", f"device={device.type}")
    windows = [texts[chrom][start - 90 : end + 90] for chrom, start, end, _ in track.to_numpy()]
    expected = [t[at : at + 200] for t in texts.values() for at in range(0, len(t) - 199, 20)]
    assert sorted(windows) == sorted(text for text in expected if "N" * 10 not in text)
    np.testing.assert_allclose(
        track["score"][::9], seqenh.load(run).predict(windows[::9]), atol=1e-4
    )

    passing = track.nlargest(sum(end - start for _, start, end in calls) // 20, "score")
    assert len(passing) / len(track) == pytest.approx(0.03, abs=0.001)
    assert set(zip(passing["chrom"], passing["start"], strict=True)) == {
        (c, at) for c, s, e in calls for at in range(s, e, 20)
    }
    enhancers = pd.read_csv(simulated[1], sep="\t", header=None).to_numpy()
    found = [
        any(c == chrom and s < end and start < e for c, s, e in calls)
        for chrom, start, end in enhancers
        if chrom in texts
    ]
    assert np.mean(found) > 0.5


def test_a_scan_of_regions_covers_them_once_and_spares_the_users_files(
    demo_run, simulated, tmp_path
):
    regions = tmp_path / "r.bed"
    regions.write_text("2\t5000\t25000\n2\t7000\t7010\n10\t3003\t3004\n")
    track, _ = scanned(demo_run, simulated[0], tmp_path, f"regions={regions}", "stride=40")
    spans = track.groupby("chrom").agg({"start": "min", "end": "max", "score": "size"})
    assert spans.to_numpy().tolist() == [[3000, 3040, 1], [5000, 25000, 500]]
    with pytest.raises(seqenh.InputError, match="which no scan wrote"):
        seqenh.run("scan", f"run={demo_run}", f"genome={simulated[0]}", f"out={tmp_path}/r.bw")


def effects(run, genome, vcf):
    return tsv(
        seqenh.run("variants", f"run={run}", f"genome={genome}", f"vcf={vcf}", f"out={vcf}.tsv")
    )


def test_every_alt_allele_gets_a_score_or_a_reason(run, simulated, tmp_path):
    text = read_records(simulated[0])["chr1"].upper()
    ref, other = text[5000], "A" if text[5000] != "A" else "C"
    lines = [
        ("1", 5001, ref.lower(), f"{other.lower()},{ref}GATAAG,*,<DEL>,{ref}]2:5],N"),
        ("1", 5001, text[5000:5150], ref),
        ("1", 5001, other, ref),
        ("1", 5001, ref, "."),
        ("1", 5001, ref, "A" * 101),
        ("Un", 5001, "A", "C"),
        ("1", 5, "N", "C"),
        ("1", 350, text[349], other),
    ]
    (tmp_path / "v.vcf").write_text(
        HEADER + "".join(f"{c}\t{p}\t=x\t{r}\t{a}\t.\t.\t.\n" for c, p, r, a in lines)
    )
    table = effects(run, simulated[0], tmp_path / "v.vcf")
    assert list(table) == [
        "chrom",
        "pos",
        "id",
        "ref",
        "alt",
        "status",
        "ref_score",
        "alt_score",
        "delta",
    ]
    reasons = [
        "ok",
        "ok",
        "symbolic",
        "symbolic",
        "symbolic",
        "unknown",
        "ok",
        "REF is not",
        "no ALT",
        "longer",
        "not in the genome",
        "off the end",
        "gap",
    ]
    assert all(reason in status for reason, status in zip(reasons, table["status"], strict=True))
    assert table["delta"].notna().tolist() == (table["status"] == "ok").tolist()
    rights = [text[5000:], other + text[5001:], ref + "GATAAG" + text[5001:], ref + text[5150:]]
    before, *after = seqenh.load(run).predict([text[4900:5000] + right[:100] for right in rights])
    np.testing.assert_allclose(table["delta"].dropna(), np.array(after) - before, atol=1e-5)


def test_a_vcf_reads_alike_however_it_was_saved(svm_run, simulated, tmp_path):
    text = read_records(simulated[0])["chr1"].upper()
    body = "".join(f"chr1\t{at + 1}\trs{at}\t{text[at]}\tA,C\t.\t.\t.\n" for at in (900, 800))
    clean = HEADER.replace("\n", "\n##contig=<ID=chr1>\n", 1) + body
    samples = clean.replace("INFO\n", "INFO\tFORMAT\tS\n").replace(".\n", ".\tGT\t0/1\n")
    files = {
        "clean.vcf": clean.encode(),
        "a.vcf.gz": gzip.compress(samples.encode()),
        "b.vcf": codecs.BOM_UTF8 + clean.replace("\n", "\r\n\r\n").encode().strip(),
        "c.vcf": body.replace("\t", "  ").encode(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    source = cyvcf2.VCF(str(tmp_path / "clean.vcf"))
    writer = cyvcf2.Writer(str(tmp_path / "d.bcf"), source, "wb")
    for record in source:
        writer.write_record(record)
    writer.close()
    first, *rest = (effects(svm_run, simulated[0], tmp_path / name) for name in [*files, "d.bcf"])
    assert first["pos"].tolist() == [901, 901, 801, 801]
    for table in rest:
        pd.testing.assert_frame_equal(table, first)
    (tmp_path / "none.vcf").write_text(HEADER)
    assert effects(svm_run, simulated[0], tmp_path / "none.vcf").shape == (0, 9)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("<html>", "HTML page"),
        ("chr1\t5\t9\n", "is not VCF"),
        (HEADER + "chr1\tx\t.\tA\tC\n", "line 3"),
        (HEADER + "NC_1\t5\t.\tA\tC\n", "'NC_1'.*'chr1'"),
    ],
)
def test_a_faulty_vcf_is_refused_and_leaves_no_output(
    svm_run, simulated, tmp_path, content, message
):
    (tmp_path / "v.vcf").write_text(content)
    with pytest.raises(seqenh.InputError, match=message):
        effects(svm_run, simulated[0], tmp_path / "v.vcf")
    assert [path.name for path in tmp_path.iterdir()] == ["v.vcf"]


@pytest.mark.xdist_group("tomtom")
@pytest.mark.parametrize("method", ["mutagenesis", "deeplift"])
def test_explain_points_at_the_planted_site(default_run, tmp_path, method, device):
    filler = random_dna(np.random.default_rng(3), 300)
    records = [
        ("short", filler[:100] + "AGATAAGA" + filler[100:189] + "NAC"),
        ("blank", "N" * 20),
        ("long", filler),
    ]
    path = write_records(tmp_path / "in.fa", records)
    out = seqenh.run(
        "explain",
        f"run={default_run}",
        f"input={path}",
        f"method={method}",
        f"device={device.type}",
        f"out={tmp_path}/e",
    )
    table = tsv(out / "records.tsv")
    (dna, scores) = (np.load(out / f"{name}.npy") for name in ("onehot", "attributions"))
    assert table["status"].tolist() == ["ok", "no score: no known bases", "ok"]
    assert (dna.shape, scores.shape, dna.sum((1, 2)).tolist()) == (
        (3, 4, 300),
        (3, 4, 300),
        [199, 0, 300],
    )
    assert 100 <= (dna * scores)[0].sum(0).argmax() - table["offset"][0] < 108
    best = tsv(out / "stretches.tsv").iloc[0]
    assert "GATAAG" in best["sequence"]
    assert "GATA" in best["target_name"].upper()
    if method == "deeplift":
        assert table["convergence_error"].max() < 0.01


def test_what_a_model_cannot_do_is_said_plainly(svm_run, simulated, tmp_path):
    with pytest.raises(seqenh.InputError, match=r"not a network. Use method=mutagenesis"):
        seqenh.run("explain", f"run={svm_run}", f"input={simulated[0]}", "method=deeplift")
    with pytest.raises(seqenh.InputError, match="table of k-mer weights"):
        seqenh.run("export", f"run={svm_run}", f"out={tmp_path}/m.onnx")
    with pytest.raises(seqenh.InputError, match="part of a run"):
        seqenh.run("export", f"run={svm_run}", f"out={svm_run}/model.json")


@pytest.mark.parametrize("model", ["", "model=bilstm features=fold_change features.ks=[3,6]"])
def test_onnxruntime_gives_the_models_scores(default_run, simulated, tmp_path, model):
    run = default_run
    if model:
        run = seqenh.run(
            "train",
            *bed(*simulated),
            *model.split(),
            "trainer.max_epochs=1",
            "database=null",
            f"out={tmp_path}/r",
        )
    out = seqenh.run("export", f"run={run}", f"out={tmp_path}/m.onnx")
    text = random_dna(np.random.default_rng(0), 199) + "N"
    dna = np.array([[[letter == base for letter in text] for base in "ACGT"]], np.float32)
    (scores,) = onnxruntime.InferenceSession(out).run(["score"], {"dna": dna})
    np.testing.assert_allclose(scores[:, 0], seqenh.load(run).predict(text), atol=1e-4)
