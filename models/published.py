"""The two published PP-OCRv6 checkpoints, for users who have them, through their documented interfaces."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import ImageOps

from crosscheck import IdsError
from crosscheck.ids.notation import parse
from crosscheck.ids.unicode import unified_ideographs
from crosscheck.messages import Message, Remedy
from crosscheck.verdicts.reading import CharCandidate, IdsCandidate
from models.folder import WeightsError, unreadable
from models.images.inputs import Ink
from models.unicode_model import UnicodeResult

_HEIGHT, _WIDTH = 48, 320


class PublishedIdsModel:
    """``pp-ocrv6-hanzi-ids-ocr``. Its tensors' names are undocumented, so its own code is run."""

    def __init__(self, folder: Path, device: str, trust_code: bool) -> None:
        entry = folder / "hanzi_ids" / "__init__.py"
        if not entry.is_file():
            raise WeightsError(
                Message(
                    "{folder} has no hanzi_ids package, so it is not the published IDS model",
                    folder=folder,
                )
            )
        if not trust_code:
            remedy = Remedy("allow that with --trust-model-code")
            raise WeightsError(
                Message("using {folder} means running the Python code in it", remedy, folder=folder)
            )
        spec = importlib.util.spec_from_file_location("hanzi_ids", entry)
        if spec is None or spec.loader is None:
            raise WeightsError(Message("cannot import {path}", path=entry))
        package = sys.modules["hanzi_ids"] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(package)
            self._runner = package.Runner(str(folder), device=device)
        except Exception as error:
            raise WeightsError(
                Message("the code in {folder} failed: {cause}", folder=folder, cause=repr(error))
            ) from error

    def read(self, inks: Sequence[Ink]) -> list[tuple[IdsCandidate, ...]]:
        # Its normaliser takes a dark border for a dark page, so the ink goes to it with a margin.
        results = self._runner.predict([ImageOps.expand(ink.image, 4, 255) for ink in inks])
        return [
            tuple(
                IdsCandidate(
                    c["ids"],
                    min(float(c["canonical_log_mass"]), 0.0),
                    float(c["mean_token_probability"]),
                    tuple(c["equivalent_raw_ids"]),
                )
                for c in candidates
                if c["valid"] and _parses(c["ids"])
            )
            for candidates in results
        ]


class PublishedUnicodeModel:
    """``pp-ocrv6-hanzi-unicode-ocr``: a CTC line recogniser, as ``model.onnx``."""

    def __init__(self, folder: Path) -> None:
        if not (path := folder / "model.onnx").is_file():
            raise WeightsError(
                Message(
                    "{folder} has no model.onnx, so it is not the published Unicode model",
                    folder=folder,
                )
            )
        try:
            self._session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        except Exception as error:  # Its exceptions share no base class.
            raise unreadable(path, str(error)) from None
        self._chars = unified_ideographs()
        if self._session.get_outputs()[0].shape[-1] != len(self._chars) + 1:
            raise WeightsError(
                Message(
                    "{path} does not score Unicode 17's {count:,} ideographs",
                    path=path,
                    count=len(self._chars),
                )
            )

    def read(self, inks: Sequence[Ink]) -> list[UnicodeResult]:
        # One image's output is 16 MB, so they go singly.
        return [
            (self._best(self._session.run(None, {"x": _line(ink)})[0][0]), None) for ink in inks
        ]

    def _best(self, frames: NDArray[np.float32]) -> tuple[CharCandidate, ...]:
        """One glyph is one CTC peak: the frame that is least likely to be blank."""
        scores = frames[frames[:, 0].argmin(), 1:]
        best = sorted(np.argpartition(-scores, 5)[:5], key=lambda n: -scores[n])
        return tuple(CharCandidate(self._chars[n], float(scores[n])) for n in best)


def _line(ink: Ink) -> NDArray[np.float32]:
    line = np.zeros((1, 3, _HEIGHT, _WIDTH), np.float32)
    line[..., :_HEIGHT] = np.asarray(ink.fitted(_HEIGHT, 42)) / 127.5 - 1
    return line


def _parses(ids: str) -> bool:
    try:
        parse(ids)
    except IdsError:
        return False
    return True
