"""A folder of weights: its files, their identity, and their calibration. This needs no torch."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from safetensors import SafetensorError, safe_open

from crosscheck.files import bundled
from crosscheck.messages import GaijiError, Message, Remedy, stored
from crosscheck.verdicts.fusion import Calibration

SIGNS_FILE = "signs.safetensors"


class WeightsError(GaijiError):
    """Weights that are missing, damaged or of a newer format."""


def unreadable(path: Path, cause: Message | str) -> WeightsError:
    return WeightsError(Message("cannot read the weights {path}: {cause}", path=path, cause=cause))


@dataclass(frozen=True)
class WeightsFolder:
    path: Path = bundled("models", "weights")  # noqa: RUF009 (a path is immutable)

    @property
    def ids(self) -> list[Path]:
        """The IDS checkpoints, which are averaged."""
        if found := sorted(self.path.glob("ids*.safetensors")):
            return found
        raise WeightsError(Message("{folder} holds no ids*.safetensors", folder=self.path))

    @property
    def unicode(self) -> Path:
        return self.path / "unicode.safetensors"

    @property
    def signs(self) -> Path:
        """That model goes with any pair, so a folder that has none uses the shipped one."""
        file = self.path / SIGNS_FILE
        return file if file.exists() else WeightsFolder().path / SIGNS_FILE

    @property
    def sketch_file(self) -> Path:
        return self.path / "sketches.safetensors"

    @property
    def sketches(self) -> list[Path]:
        """That file, which is made with the calibration, if the folder has it."""
        return [self.sketch_file] if self.sketch_file.exists() else []

    @property
    def calibration_file(self) -> Path:
        return self.path / "calibration.json"

    def version(self) -> str:
        return digest([*self.ids, self.unicode, *self.sketches])

    def calibration(self, version: str) -> Calibration:
        """The fitted weights of the fusion, which mean nothing for any other pair of models."""
        try:
            fitted = json.loads(self.calibration_file.read_bytes())
            if fitted["models"] == version:
                return {name: float(value) for name, value in fitted["weights"].items()}
        except (OSError, ValueError, KeyError, TypeError):
            pass
        remedy = Remedy(f"run: gaiji train calibration -o {self.path}")
        raise WeightsError(
            Message("{folder} has no calibration for its models", remedy, folder=self.path)
        )


@dataclass(frozen=True)
class ModelChoice:
    weights: WeightsFolder = field(default_factory=WeightsFolder)
    ids_model: Path | None = None
    unicode_model: Path | None = None
    """Published checkpoints, which replace the weights' own models."""
    trust_code: bool = False
    device: str = "cpu"

    def vector_weights(self) -> str:
        """What its vectors are tied to. The published Unicode model gives none."""
        return "" if self.unicode_model else digest([self.weights.unicode])


def digest(files: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for path in files:
        try:
            total.update(path.read_bytes())
        except OSError as error:
            raise unreadable(path, stored(error.strerror or str(error))) from None
    return total.hexdigest()[:12]


FORMAT = 2


def read_weights(
    path: Path, kind: str, framework: Literal["pt", "np"]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its tensors, as PyTorch's or NumPy's, and its header."""
    try:
        with safe_open(path, framework) as file:
            header = json.loads((file.metadata() or {}).get("gaiji", "{}"))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise unreadable(path, str(error)) from None
    if header.get("kind") != kind:
        raise WeightsError(
            Message("{path} does not hold gaiji's {kind} weights", path=path, kind=kind)
        )
    if header["format"] > FORMAT:
        raise WeightsError(Message("{path} was made by a newer release of gaiji", path=path))
    return tensors, header
