import pytest
import torch
from helpers import settings
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from seqenh.errors import InputError
from seqenh.features.onehot import one_hot
from seqenh.models.blocks import Block
from seqenh.models.device import exact_convolutions
from seqenh.models.fourier import FourierFilters
from seqenh.models.lstm import bilstm
from seqenh.models.network import build_network

NETWORKS = [
    "cnn",
    "bilstm",
    "mlp",
    "chen2018_cnn",
    "seqenhdl_cnn",
    "seqenhdl_mlp",
    "seqenhdl_bilstm",
]


def network_of(name, length, *overrides):
    torch.manual_seed(0)
    return build_network(settings("train", f"model={name}", *overrides).model, 4, length)


def assert_same_outputs_and_gradients(ours, plain, wrt):
    direction = torch.randn_like(plain)
    torch.testing.assert_close(ours, plain, atol=1e-5, rtol=1e-4)
    gradients = [torch.autograd.grad(out, wrt, direction) for out in (ours, plain)]
    for got, expected in zip(*gradients, strict=True):
        assert (got - expected).norm() <= 1e-3 * expected.norm() + 1e-6


@given(
    st.integers(1, 18), st.integers(0, 6), st.integers(1, 19), st.integers(0, 200), st.booleans()
)
def test_blocks_equal_torchs_layers(width, pool, filters, spare, from_codes):
    torch.manual_seed(spare)
    block = Block(4, filters, width, pool, 0.0)
    codes = torch.randint(5, (3, width + max(pool, 1) - 1 + spare), dtype=torch.uint8)
    inputs = one_hot(codes) if from_codes else torch.randn(3, 4, codes.shape[1], requires_grad=True)
    wrt = [*block.parameters()] + ([] if from_codes else [inputs])
    layers = nn.Sequential(block.conv, nn.ReLU(), nn.MaxPool1d(max(pool, 1)))
    last = inputs.transpose(1, 2)
    for ours in (block.fast(codes if from_codes else last), block.channels_last(last)):
        assert_same_outputs_and_gradients(ours.transpose(1, 2), layers(inputs), wrt)


@given(st.integers(6, 16), st.integers(96, 160))
def test_convolving_spectra_equals_convolving_directly(width, length):
    torch.manual_seed(length)
    conv, values = nn.Conv1d(5, 7, width).requires_grad_(False), torch.randn(2, length, 5)
    ours = FourierFilters(conv.weight, conv.bias)(values)[:, : length - width + 1]
    torch.testing.assert_close(ours, conv(values.transpose(1, 2)).transpose(1, 2))


@pytest.mark.parametrize("from_codes", [True, False])
@pytest.mark.parametrize("pool", [1, 4])
def test_fused_dropout_has_the_right_rate_scale_and_gradient(from_codes, pool):
    torch.manual_seed(0)
    block, codes = Block(4, 32, 8, pool, 0.25), torch.randint(4, (16, 400), dtype=torch.uint8)
    ours = block.fast(codes if from_codes else one_hot(codes).transpose(1, 2)).transpose(1, 2)
    undropped = block.eval()(one_hot(codes))
    assert (ours[undropped > 0] == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert_same_outputs_and_gradients(ours, undropped * (ours > 0) / 0.75, [*block.parameters()])


@given(st.sampled_from([1, 3, 131]), st.integers(1, 9), st.integers(1, 20), st.booleans())
def test_the_bilstm_equals_torchs(batch, steps, units, last_only):
    torch.manual_seed(units)
    lstm = nn.LSTM(3, units, batch_first=True, bidirectional=True)
    inputs = (units * torch.randn(batch, steps, 3)).requires_grad_()  # some gates saturate
    every, (final, _) = lstm(inputs)
    expected = final.transpose(0, 1).reshape(batch, 1, -1) if last_only else every
    with torch.no_grad():
        torch.testing.assert_close(bilstm(lstm, inputs, last_only=last_only), expected)
    ours = bilstm(lstm, inputs, last_only=last_only)
    assert_same_outputs_and_gradients(ours, expected, [inputs, *lstm.parameters()])


@pytest.mark.parametrize("name", NETWORKS)
def test_the_fast_path_equals_the_plain_one(name, device):
    length = 3000 if name == "chen2018_cnn" else 200
    no_dropout = [f"model.{key}=0" for key in ("dropout", "pooled_dropout", "dense_dropout")]
    network = network_of(name, length, *no_dropout).to(device)
    codes = torch.randint(4, (5, length), dtype=torch.uint8, device=device)
    with exact_convolutions():
        plain = network(one_hot(codes))
        assert_same_outputs_and_gradients(network.fast(codes), plain, [*network.parameters()])


@pytest.mark.parametrize(
    ("name", "length", "published", "second_output"),
    [
        ("chen2018_cnn", 3000, 991_873, 0),
        ("seqenhdl_cnn", 200, 15_074, 2_305),
        ("seqenhdl_mlp", 200, 322_402, 80_001),
        ("seqenhdl_bilstm", 200, 170_370, 129),
    ],
)
def test_the_papers_networks_have_their_sizes(name, length, published, second_output):
    # One logit does the work of SeqEnhDL's two softmax outputs.
    assert (
        sum(p.numel() for p in network_of(name, length).parameters()) == published - second_output
    )


def test_impossible_networks_are_refused():
    with pytest.raises(InputError, match="needs at least 219 positions"):
        network_of("chen2018_cnn", 200)
    with pytest.raises(InputError, match="parameters; the limit is"):
        network_of("chen2018_cnn", 100_000, "model.pools=[0,0,0]", "model.dense=[512]")
