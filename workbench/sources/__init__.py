"""Where glyphs come from. Each format is one module, chosen here by the file's extension."""

from __future__ import annotations

from pathlib import Path

from workbench.sources.base import Source, SourceError
from workbench.sources.folder import Folder, is_image


def open_source(path: Path, every_image: bool = False) -> Source:
    if path.is_dir():
        return Folder(path)
    if not path.is_file():
        raise SourceError(path, "there is no such file or folder")
    if is_image(path):
        return Folder(path.parent, only=path.name)
    raise SourceError(path, "it is not an image")
