"""The encoders and the table of prototypes in eight bits."""

import os
import subprocess
import sys
from copy import deepcopy

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from crosscheck.ids.unicode import is_unified
from models.checkpoint import IdsCheckpoint, SignCheckpoint, UnicodeCheckpoint
from models.folder import WeightsFolder
from models.images.files import open_image
from models.images.inputs import stack
from models.images.normalise import crop_ink
from models.networks.eight_bit import EightBitEncoder
from models.unicode_model import UnicodeModel
from tests.support import ROOT, demo_file

WEIGHTS = WeightsFolder()
FILES = [demo_file("龘"), demo_file("䴉"), demo_file("⿰王委")]


def pixels(network):
    inks = [crop_ink(open_image(path.read_bytes())) for path in FILES]
    return stack(inks, network.architecture, torch.device("cpu"))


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


def test_the_nearest_characters_are_those_of_an_exact_search():
    checkpoint = UnicodeCheckpoint.load(WEIGHTS.unicode)
    han = [n for n, label in enumerate(checkpoint.labels) if is_unified(label)]
    inks = [crop_ink(open_image(path.read_bytes())) for path in FILES]
    found, vectors = UnicodeModel(WEIGHTS.unicode).read_with_vectors(inks)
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
