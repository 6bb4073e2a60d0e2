"""Keep uploaded files, and lay them out as the books that they are."""

from __future__ import annotations

import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from crosscheck.errors import GaijiError
from workbench.sources import open_source
from workbench.sources.archive import Archive
from workbench.sources.base import is_litter
from workbench.sources.belongings import FONTS, WITH_LOOSE_FILES, packs_of
from workbench.sources.folder import is_image
from workbench.sources.names import spellings
from workbench.sources.yomitan import BANK

Upload = tuple[str, IO[bytes]]
_BOOKS = (*WITH_LOOSE_FILES, ".epub", ".zip", *FONTS)


def keep(folder: Path, files: Iterable[Upload]) -> list[Path]:
    """A name is the browser's to choose. Unless it is a plain relative path, only its end counts."""
    paths = []
    for name, stream in files:
        parts = re.split(r"[/\\]", name)
        if is_litter(tuple(parts)):
            continue
        *parents, last = map(_safe, parts[-1:] if {"", ".."} & set(parts) else parts)
        wanted = folder.joinpath(*parents, last)
        paths.append(path := unused(wanted.with_name(wanted.stem[:80]), wanted.suffix[:10]))
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as out:
            shutil.copyfileobj(stream, out)
    return paths


def books_among(
    paths: Sequence[Path], folder: Path, fail: Callable[[Exception], None]
) -> list[Path]:
    """Each dictionary, and one folder of the images that none of them uses."""
    files = []
    for path in paths:
        try:
            files += _unpacked(path)
        except GaijiError as error:
            fail(error)
    images = [path for path in files if is_image(path)]
    books = [path for path in files if path.suffix.lower() in _BOOKS]
    used = {image for book in books for image in _gather(book, images, folder)}
    packs = {pack for book in books if book.suffix.lower() == ".mdx" for pack in packs_of(book)}
    books += [path for path in files if path.suffix.lower() == ".mdd" and path not in packs]
    if loose := [image for image in images if image not in used]:
        books.append(_as_folder(loose, folder))
    return books or files


def unused(stem: Path, suffix: str = "") -> Path:
    names = (Path(f"{stem}{f' ({n})' if n > 1 else ''}{suffix}") for n in count(1))
    return next(name for name in names if not name.exists())


def _safe(part: str) -> str:
    return re.sub(r'[\0-\x1f:*?"<>|]', "_", part).lstrip(".") or "file"


def _unpacked(path: Path) -> list[Path]:
    """A zip that only wraps dictionaries gives its files. Any other file stays as it is."""
    if path.suffix.lower() != ".zip":
        return [path]
    with closing(Archive(path)) as archive:
        names = [name for name in archive.members if not is_litter(tuple(name.split("/")))]
        is_book = "META-INF/container.xml" in names or any(map(BANK.fullmatch, names))
        if is_book or not any(name.lower().endswith(_BOOKS) for name in names):
            return [path]
        folder, files = unused(path.with_suffix("")), []
        for name in names:
            with archive.open(name) as stream:
                files += keep(folder, [(name, stream)])
    path.unlink()
    return files


def _gather(book: Path, images: Sequence[Path], folder: Path) -> set[Path]:
    """The images that a book uses. One that came without its folders is put where the book looks."""
    if book.suffix.lower() not in WITH_LOOSE_FILES or not images:
        return set()
    with suppress(GaijiError):  # Checking the book will say what is wrong with it.
        source = open_source(book, every_image=True)
        used = {book.parent / picture.file for picture in source.pictures()}
        wanted = defaultdict(set)
        for path in (PurePosixPath(spellings(reference)[0]) for reference in source.missing):
            wanted[path.name.casefold()].add(path)
        for image in images:
            path, *others = wanted.get(image.name.casefold()) or [PurePosixPath()]
            is_plain = path.parts and all(part == _safe(part) for part in path.parts)
            if image.parent == folder and image not in used and is_plain and not others:
                (book.parent / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(image, book.parent / path)
                used.add(image)
        return used
    return set()


def _as_folder(images: Sequence[Path], folder: Path) -> Path:
    """Named after the folder that they came in, if there is one."""
    inside = [image.relative_to(folder) for image in images]
    tops = {path.parts[0] if path.parent.parts else "" for path in inside}
    top = tops.pop() if len(tops) == 1 else ""
    target = unused(folder / "images") / (top or "images")
    for image, path in zip(images, inside, strict=True):
        (moved := target / path.relative_to(top)).parent.mkdir(parents=True, exist_ok=True)
        image.rename(moved)
    return target
