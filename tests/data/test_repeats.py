import numpy as np
import pandas as pd
from helpers import random_dna, reverse_complement
from hypothesis import given
from hypothesis import strategies as st

from seqenh.data.dataset import described
from seqenh.data.repeats import repeats
from seqenh.io.packed import read_packed, write_packed
from seqenh.io.sequences import Sequences


def cut(genome, starts, chrom="chr1", strand=str):
    table = pd.DataFrame({"chrom": chrom, "start": starts, "end": np.add(starts, 200)})
    return described(
        table,
        Sequences.from_text(strand(genome[at : at + 200]) for at in starts),
        soft_masked=False,
    )


def test_coordinates_count_on_one_assembly_only():
    rng = np.random.default_rng(0)
    human, mouse = random_dna(rng, 5000), random_dna(rng, 5000)
    seen, starts = cut(human, [1000, 2000, 3000]), [1170, 2199, 3200]
    assert repeats(cut(human, starts, "1"), seen).tolist() == [True, True, False]
    assert repeats(cut(human, starts, strand=reverse_complement), seen).tolist() == [
        True,
        True,
        False,
    ]
    assert repeats(cut(mouse, starts), seen).tolist() == [False] * 3
    assert repeats(cut("A" * 500 + human, [1520, 4000]), seen).tolist() == [True, False]


@given(st.lists(st.text("ACGTN", max_size=20), min_size=1).filter(any))
def test_packed_sequences_come_back(tmp_path_factory, texts):
    path, sequences = tmp_path_factory.getbasetemp() / "packed.npy", Sequences.from_text(texts)
    write_packed(path, sequences)
    assert list(read_packed(path, sequences.lengths).texts()) == texts
