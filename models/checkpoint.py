"""Weights on disk: safetensors whose header says what they are and how they were made."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor, nn

from crosscheck.files import replacing
from models.decoding.vocabulary import Vocabulary
from models.folder import FORMAT, read_weights
from models.networks.architecture import Architecture
from models.networks.ids_network import IdsNetwork
from models.networks.sign_network import SignNetwork
from models.networks.sketch_network import SketchNetwork
from models.networks.unicode_network import UnicodeNetwork

Stage = dict[str, Any]
"""One stretch of training: its recipe, steps, images and seconds."""


@dataclass
class IdsCheckpoint:
    network: IdsNetwork
    vocabulary: Vocabulary
    stages: list[Stage]

    def save(self, path: Path) -> None:
        header = _header("ids", self.network.architecture, self.stages)
        write(path, _halved(self.network), header | {"vocabulary": asdict(self.vocabulary)})

    @classmethod
    def load(cls, path: Path) -> IdsCheckpoint:
        tensors, header = read(path, "ids")
        vocabulary = Vocabulary(*(tuple(header["vocabulary"][key]) for key in ("tokens", "counts")))
        network = IdsNetwork(architecture_of(header), len(vocabulary))
        network.load_state_dict(tensors)
        return cls(network.eval(), vocabulary, header["stages"])


@dataclass
class UnicodeCheckpoint:
    network: UnicodeNetwork
    labels: list[str]
    prototypes: Tensor
    """A vector for each label, of which only the direction matters. They load as 8-bit."""
    stages: list[Stage]

    def save(self, path: Path) -> None:
        scaled = self.prototypes.float() * 127 / self.prototypes.abs().amax(1, keepdim=True)
        tensors = _halved(self.network) | {"prototypes": scaled.round().to(torch.int8)}
        header = _header("unicode", self.network.architecture, self.stages)
        write(path, tensors, header | {"labels": " ".join(self.labels)})

    @classmethod
    def load(cls, path: Path) -> UnicodeCheckpoint:
        tensors, header = read(path, "unicode")
        prototypes = tensors.pop("prototypes")
        network = UnicodeNetwork(architecture_of(header))
        network.load_state_dict(tensors)
        return cls(network.eval(), header["labels"].split(" "), prototypes, header["stages"])


@dataclass
class SignCheckpoint:
    network: SignNetwork
    stages: list[Stage]

    def save(self, path: Path) -> None:
        write(path, _halved(self.network), _header("signs", self.network.architecture, self.stages))

    @classmethod
    def load(cls, path: Path) -> SignCheckpoint:
        tensors, header = read(path, "signs")
        if header["format"] == 1:
            tensors |= _with_pictures(tensors)
        network = SignNetwork(architecture_of(header))
        network.load_state_dict(tensors)
        return cls(network.eval(), header["stages"])


@dataclass
class SketchCheckpoint:
    network: SketchNetwork
    stages: list[Stage]

    def save(self, path: Path) -> None:
        shape = {"tokens": list(self.network.tokens), "width": self.network.width}
        write(path, _halved(self.network), {"kind": "sketches", "stages": self.stages} | shape)

    @classmethod
    def load(cls, path: Path) -> SketchCheckpoint:
        tensors, header = read(path, "sketches")
        network = SketchNetwork(header["tokens"], header["width"])
        network.load_state_dict(tensors)
        return cls(network.eval(), header["stages"])


def write(path: Path, tensors: Mapping[str, Tensor], header: Mapping[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    content = save(
        {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()},
        {"gaiji": json.dumps({"format": FORMAT, **header}, ensure_ascii=False)},
    )
    with replacing(path) as partial:
        partial.write_bytes(content)


def read(path: Path, kind: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    return read_weights(path, kind, "pt")


def architecture_of(header: Mapping[str, Any]) -> Architecture:
    fields = header["architecture"]
    return Architecture(**fields | {"stages": tuple(map(tuple, fields["stages"]))})


def _header(kind: str, architecture: Architecture, stages: list[Stage]) -> dict[str, Any]:
    return {
        "kind": kind,
        "architecture": asdict(architecture),
        "stages": stages,
        "core_seconds": round(sum(stage["core_seconds"] for stage in stages)),
    }


def _with_pictures(signs: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Format 1 knows no pictures. They get a logit well under the other kinds' mean, which can be trained."""
    return {
        name: torch.cat([signs[name], signs[name].mean(0, keepdim=True) - lower])
        for name, lower in (("heads.0.1.weight", 0), ("heads.0.1.bias", 10))
    }


def _halved(network: nn.Module) -> dict[str, Tensor]:
    """16 bits are enough for matrices. Vectors, among them running variances, keep all 32."""
    return {name: t.half() if t.dim() > 1 else t for name, t in network.state_dict().items()}
