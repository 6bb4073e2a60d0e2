"""Open a weights file and check its header. This needs no torch."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Literal

from safetensors import SafetensorError, safe_open

from models.folder import WeightsError

FORMAT = 1


def read_weights(
    path: Path, kind: str, framework: Literal["pt", "np"]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its tensors, as PyTorch's or NumPy's, and its header."""
    try:
        with safe_open(path, framework) as file:
            header = json.loads((file.metadata() or {}).get("gaiji", "{}"))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise WeightsError(f"cannot read the weights {path}: {error}") from None
    if header.get("kind") != kind:
        raise WeightsError(f"{path} does not hold gaiji's {kind} weights")
    if header["format"] > FORMAT:
        raise WeightsError(f"{path} was made by a newer release of gaiji")
    return tensors, header
