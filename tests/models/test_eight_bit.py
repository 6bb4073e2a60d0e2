"""The encoders, the decoder and the table of prototypes in eight bits."""

import math
import os
import subprocess
import sys
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from crosscheck.ids.unicode import is_unified
from models.checkpoint import IdsCheckpoint, SignCheckpoint, UnicodeCheckpoint
from models.folder import WeightsFolder
from models.images.files import open_image
from models.images.inputs import Ink, positions, stack
from models.images.normalise import crop_ink
from models.networks.eight_bit import EightBitDecoder, EightBitEncoder
from models.networks.ids_network import DecoderState, IdsNetwork
from models.unicode_model import UnicodeModel
from tests.models.test_decoding import TINY, VOCABULARY, beam_search
from tests.support import ROOT, demo_file

WEIGHTS = WeightsFolder()
FILES = [demo_file("龘"), demo_file("䴉"), demo_file("⿰王委")]


def inks():
    return [Ink(crop_ink(open_image(path.read_bytes()))) for path in FILES]


def pixels(network):
    return stack(inks(), network.architecture, torch.device("cpu"))


@pytest.fixture
def signs(tmp_path, monkeypatch):
    monkeypatch.setenv("GAIJI_CACHE", str(tmp_path))
    return SignCheckpoint.load(WEIGHTS.signs).network.eval()


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        (IdsCheckpoint, WEIGHTS.ids[0]),
        (UnicodeCheckpoint, WEIGHTS.unicode),
        (SignCheckpoint, WEIGHTS.signs),
    ],
    ids=["ids", "unicode", "signs"],
)
@torch.no_grad()
def test_the_features_are_nearly_those_of_full_precision(kind, path):
    network = kind.load(path).network.eval()
    images = pixels(network)
    exact, rounded = (
        e(images).flatten(1) for e in (network.encoder, EightBitEncoder(network.encoder))
    )
    assert ((rounded - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.08


def beams(decoder, state, vocabulary, width):
    return list(map(dict, beam_search([decoder], [state], width, vocabulary=vocabulary)))


@pytest.mark.parametrize("path", WEIGHTS.ids, ids=lambda path: path.stem)
@pytest.mark.parametrize("looks", [1, 3])
@torch.no_grad()
def test_the_decoders_probabilities_are_nearly_those_of_full_precision(path, looks):
    checkpoint = IdsCheckpoint.load(path)
    network = checkpoint.network
    states = list(map(network.encode, positions(pixels(network), network.architecture)[:looks]))
    state = DecoderState.stacked(states) if looks > 1 else states[0]
    exact, rounded = (
        beams(decoder, state, checkpoint.vocabulary, 12)
        for decoder in (network, EightBitDecoder(network))
    )
    for wanted, found in zip(exact, rounded, strict=True):
        best, *_ = likeliest = list(wanted)[:3]
        assert [found[t] for t in likeliest] == pytest.approx(
            [wanted[t] for t in likeliest], abs=0.5
        )
        assert math.exp(found[best]) == pytest.approx(math.exp(wanted[best]), abs=0.04)


@torch.no_grad()
def test_a_decoder_whose_layers_have_their_own_memory_runs_in_eight_bits():
    torch.manual_seed(0)
    network = IdsNetwork(replace(TINY, shared_memory=False), len(VOCABULARY)).eval()
    state = network.encode(torch.randn(3, 1, 16, 16))
    exact, rounded = (beams(d, state, VOCABULARY, 500) for d in (network, EightBitDecoder(network)))
    assert rounded == [pytest.approx(each, abs=0.05) for each in exact]


@torch.no_grad()
def test_an_image_is_decoded_alike_whatever_is_beside_it():
    checkpoint = IdsCheckpoint.load(WEIGHTS.ids[0])
    network, vocabulary = checkpoint.network, checkpoint.vocabulary
    decoder, state = EightBitDecoder(network), network.encode(pixels(network))
    for n, together in enumerate(beams(decoder, state, vocabulary, 5)):
        (alone,) = beams(decoder, state.select(torch.tensor([n])), vocabulary, 5)
        assert alone == pytest.approx(together, abs=0.05)


def test_the_nearest_characters_are_those_of_an_exact_search():
    checkpoint = UnicodeCheckpoint.load(WEIGHTS.unicode)
    han = [n for n, label in enumerate(checkpoint.labels) if is_unified(label)]
    found, vectors = UnicodeModel(WEIGHTS.unicode).read_with_vectors(inks())
    placed = torch.from_numpy(np.stack([np.frombuffer(vector, np.int8) for vector in vectors]))
    cosines = F.normalize(placed.float()) @ F.normalize(checkpoint.prototypes[han].float()).T
    scores = torch.tensor([[char.score for char in chars] for chars, _ in found])
    assert torch.allclose(scores, cosines.topk(5).values, atol=0.003)


def test_a_damaged_cache_is_made_again(signs, tmp_path):
    first = EightBitEncoder(signs.encoder)(pixels(signs))
    (cached,) = tmp_path.glob("encoder-*")
    cached.write_bytes((whole := cached.read_bytes())[:1000])
    assert torch.equal(EightBitEncoder(signs.encoder)(pixels(signs)), first)
    assert cached.read_bytes() == whole


def test_other_weights_never_get_a_cached_graph(signs):
    other = deepcopy(signs.encoder)
    other.layers[0].norm.running_mean += 1
    first, second = (EightBitEncoder(e)(pixels(signs)) for e in (signs.encoder, other))
    assert not torch.equal(first, second)


def test_onnx_runtime_is_told_to_send_nothing_before_it_is_imported():
    unset = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    program = (
        "import os, sys, models\n"
        "print(os.getenv('ORT_DISABLE_TELEMETRY'), 'onnxruntime' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=unset, text=True)
    assert said.split() == ["1", "False"]
