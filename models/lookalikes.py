"""Characters that look alike, by the Unicode model's prototypes. This needs no torch."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors import safe_open


class Lookalikes:
    def __init__(self, weights: Path, wanted: Callable[[str], bool]) -> None:
        """Only `wanted` characters are ever offered."""
        with safe_open(weights, "np") as file:
            labels = json.loads(file.metadata()["gaiji"])["labels"].split(" ")
            self._prototypes = file.get_tensor("prototypes")
        self._row = {label: row for row, label in enumerate(labels)}
        self._offered = list(filter(wanted, labels))
        table = self._prototypes[[self._row[char] for char in self._offered]].astype(np.float32)
        self._table = table / np.linalg.norm(table, axis=1, keepdims=True)

    def of(self, char: str, count: int) -> list[str]:
        if char not in self._row:
            return []
        nearest = np.argsort(-(self._table @ self._prototypes[self._row[char]]))[: count + 1]
        return [self._offered[n] for n in nearest if self._offered[n] != char][:count]
