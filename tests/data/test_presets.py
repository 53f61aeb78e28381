"""The presets, against a loopback server with small files in the published formats."""

import gzip
import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from helpers import bed, build

from seqenh.errors import InputError
from seqenh.io.download import local

CELLS = ["Gm12878", "H1hesc", "Hepg2", "Hmec", "Hsmm", "Huvec", "K562", "Nhek", "Nhlf"]


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, target):
        self.server.gets.append(self.path)
        content = source.read()
        cut = "always-cut" in self.path or ("cut" in self.path and len(self.server.gets) == 1)
        target.write(content[:5] if cut else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    served = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "www"))
    served.gets, served.url = [], f"http://127.0.0.1:{served.server_port}"

    def publish(name, text):
        path = tmp_path / "www" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode(), 1) if name.endswith(".gz") else text.encode())

    served.publish = publish
    for site in ("UCSC", "EBI", "GITHUB", "VISTA"):
        monkeypatch.setenv(f"SEQENH_{site}", served.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
    threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
    yield served
    served.shutdown()


@pytest.fixture
def regions(simulated):
    return [tuple(row) for row in pd.read_csv(simulated[1], sep="\t", header=None).to_numpy()]


def positives(dataset):
    return {
        tuple(row)
        for row in dataset.table.loc[dataset.labels == 1, ["chrom", "start", "end"]].to_numpy()
    }


def lines(regions, pattern="{}\t{}\t{}\n"):
    return "".join(pattern.format(*region) for region in regions)


def test_liver_is_h3k27ac_without_h3k4me3_and_downloads_once(server, simulated, regions):
    server.publish("bosTau6/bigZips/bosTau6.fa.gz", simulated[0].read_text())
    for mark, peaks in (("H3K27Ac", regions), ("H3K4me3", regions[::4])):
        text = "Chrom\tStart\tEnd\r\n" + lines(peaks, "{}\t{}\t{}\r\n").replace("chr", "")
        server.publish(f"E-MTAB-2633/bosTau-{mark}_replicated-peaks_macs", text)
    assert positives(build("data=cow_liver")) == set(regions) - set(regions[::4])
    assert len(build("data=cow_liver", "seed=1").dropped) == 80
    assert len(server.gets) == 3


def test_a_cell_type_is_its_strong_enhancers_outside_exons(server, simulated, regions):
    for number, cell in enumerate(CELLS):
        states = ["4_Strong_Enhancer", "5_Strong_Enhancer", "6_Weak_Enhancer"]
        rows = [(*region, states[(i + number) % 3]) for i, region in enumerate(regions)]
        text = lines(rows, "{0}\t{1}\t{2}\t{3}\t0\t.\t{1}\t{2}\t250,202,0\n")
        server.publish(f"hg19/encodeDCC/wgEncodeBroadHmm/wgEncodeBroadHmm{cell}HMM.bed.gz", text)
    # One exon lies in the first enhancer, and the second enhancer in an intron.
    first, last = regions[0][1], regions[1][2] + 100
    gene = f"uc1\tchr1\t+\t{first}\t{last + 9}\t{first}\t{first}\t2\t{first},{last},\t{first + 9},{last + 9},\t\tuc1\n"  # noqa: E501
    server.publish("hg19/database/knownGene.txt.gz", gene)
    dataset = build("data=k562", f"data.genome={simulated[0]}")
    assert positives(dataset) == {region for i, region in enumerate(regions) if i % 3 < 2 and i}
    negatives = dataset.table[dataset.labels == 0]
    assert not any(
        ((negatives["chrom"] == c) & (negatives["start"] < e) & (negatives["end"] > s)).any()
        for c, s, e in regions
    )


def test_vista_counts_from_one_and_keeps_human_positives(server, simulated, regions):
    kinds = [
        ("hs", "positive", "fb;lb"),
        ("hs", "positive", "ht"),
        ("hs", "negative", ""),
        ("mm", "positive", "lb"),
    ]
    rows = [
        f'"{kinds[i % 4][0]}{i}"\t{c}:{s + 1}-{e}\t{kinds[i % 4][1]}\t{kinds[i % 4][2]}\n'
        for i, (c, s, e) in enumerate(regions)
    ]
    server.publish(
        "locus.tsv.gz", "vista_id\tcoordinate_hg38\tcuration_status\ttissue\n" + "".join(rows)
    )
    assert positives(build("data=vista_limb", f"data.genome={simulated[0]}")) == set(regions[::4])


def test_the_rules_work_on_ones_own_files(simulated, regions, tmp_path):
    (tmp_path / "early.bed").write_text(lines([(c, s, e - 50) for c, s, e in regions]))
    (tmp_path / "late.bed").write_text(lines([(c, s + 50, e) for c, s, e in regions]))
    ends = [regions[0][1] - 99, regions[1][1] - 100]  # the first start site is 100 bp away
    (tmp_path / "genes.txt").write_text(
        "".join(f"9\tg\tchr1\t-\t5\t{end}\t5\t5\t1\t5,\t{end},\n" for end in ends)
    )
    table = lines(regions[2:4], "{}\t{}\t{}\tp\tmm7\t-\n") + lines(
        regions[4:9], "{}\t{}\t{}\tp\tNA\tcf1\n"
    )
    (tmp_path / "o.bed").write_text("#Chrom\tStart\tEnd\tIDs\tMmus\tCfam\n" + table)
    dataset = build(
        *bed(simulated[0], f"[{tmp_path}/early.bed,{tmp_path}/late.bed]"),
        *(f"data.tss={tmp_path}/genes.txt", "data.tss_distance=100"),
        *(f"data.orthologues={tmp_path}/o.bed", "data.orthologue_species=Mmus"),
    )
    assert positives(dataset) == {regions[1], *regions[4:]}
    assert positives(build(*bed(*simulated), "data.first_rows=200")) == set(regions[:200])


def test_a_download_is_retried_checked_and_never_kept_in_part(server, tmp_path):
    for name in ("cut.txt", "always-cut.txt"):
        server.publish(name, "twenty bytes of text")
    server.publish("page.bed", "<!DOCTYPE html>")
    right = hashlib.md5(b"twenty bytes of text").hexdigest()
    assert (
        local(f"{server.url}/cut.txt#md5={right}", tmp_path).read_text() == "twenty bytes of text"
    )
    faults = {
        "always-cut.txt": "cannot download",
        f"cut.txt#md5={'0' * 32}": "checksum",
        "absent": "404",
        "page.bed": "HTML page",
    }
    for name, message in faults.items():
        with pytest.raises(InputError, match=message):
            local(f"{server.url}/{name}", tmp_path)
    assert len([path for path in (tmp_path / "downloads").iterdir() if path.is_dir()]) == 1
