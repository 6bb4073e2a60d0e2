"""Which files are part of a source, so that no output ever takes the place of one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from crosscheck.errors import GaijiError
from workbench.sources.folder import is_image

WITH_LOOSE_FILES = (".mdx", ".html", ".htm", ".xhtml")
AUDIO = (".mp3", ".wav", ".ogg", ".spx", ".m4a", ".aac", ".opus", ".flac")
FONTS = (".ttf", ".otf", ".ttc", ".tte", ".woff", ".woff2")


def refuse_to_replace(output: Path, inputs: Iterable[Path]) -> None:
    for path in inputs:
        if belongs_to(output, path):
            relation = "is the input" if same_file(output, path) else f"belongs to the input {path}"
            raise GaijiError(f"{output} {relation}, which is never modified; choose another name")


def belongs_to(path: Path, source: Path) -> bool:
    if not source.exists():
        return False
    if same_file(path, source):
        return True
    suffix = source.suffix.lower()
    if suffix == ".mdx" and source.is_file():
        # A new file of such a name would become one of its packs.
        named = same_file(path.parent, source.parent) and _is_pack(path, source)
        if named or any(same_file(path, pack) for pack in packs_of(source)):
            return True
    if not (source.is_dir() or suffix in WITH_LOOSE_FILES):
        return False
    folder = source if source.is_dir() else source.parent
    parents = {
        *Path(os.path.normpath(path.absolute())).parents,
        *Path(os.path.realpath(path)).parents,
    }
    is_asset = path.suffix.lower() in (".css", ".js", *FONTS, *AUDIO) or is_image(path)
    return path.is_file() and is_asset and any(same_file(parent, folder) for parent in parents)


def packs_of(mdx: Path) -> list[Path]:
    """``name.mdd``, ``name.1.mdd`` and so on, in that order."""
    found = (path for path in mdx.parent.iterdir() if _is_pack(path, mdx))
    return sorted(found, key=lambda path: (len(path.name), path))


def same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _is_pack(path: Path, mdx: Path) -> bool:
    return bool(re.fullmatch(re.escape(mdx.stem) + r"(\.\d+)?\.mdd", path.name, re.IGNORECASE))
