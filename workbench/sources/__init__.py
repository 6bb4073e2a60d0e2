"""Where glyphs come from. Each format is one module, chosen here by the file's extension."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from crosscheck.errors import GaijiError
from workbench.sources.archive import Archive
from workbench.sources.base import Source, SourceError
from workbench.sources.belongings import FONTS
from workbench.sources.folder import Folder, is_image

_FORMATS = {
    ".mdx": "mdict:Mdict",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html:HtmlPage"),
    **dict.fromkeys(FONTS, "font:Font"),
}


def open_sources(
    paths: Iterable[Path], every_image: bool = False, encoding: str | None = None
) -> Iterator[Source | GaijiError]:
    """Each source, or why it cannot be opened. Images named from one folder are one source."""
    loose: dict[str, Folder] = {}
    for path in paths:
        try:
            source = open_source(path, every_image, encoding)
        except (GaijiError, OSError) as error:
            yield SourceError(path, error.strerror) if isinstance(error, OSError) else error
            continue
        if not (isinstance(source, Folder) and source.only):
            yield source
        elif (first := loose.setdefault(source.location, source)) is not source:
            first.only += source.only
    yield from loose.values()


def open_source(path: Path, every_image: bool = False, encoding: str | None = None) -> Source:
    source = _open(path, every_image)
    source.refuse_options({"--encoding": encoding})
    source.encoding = encoding
    return source


def kind_of(path: Path) -> type[Source]:
    """Without reading an MDict's keys, which can take seconds."""
    if path.is_file() and (name := _FORMATS.get(path.suffix.lower())):
        kind: type[Source] = pkgutil.resolve_name(f"{__name__}.{name}")
        return kind
    return type(_open(path, False))


def _open(path: Path, every_image: bool) -> Source:
    suffix = path.suffix.lower()
    if path.is_dir():
        return Folder(path)
    if not path.is_file():
        raise SourceError(path, "there is no such file or folder")
    if suffix in _FORMATS:
        return kind_of(path)(path, every_image)
    if suffix in (".zip", ".epub"):
        return _open_zip(Archive(path), every_image)
    if suffix == ".mdd":
        raise SourceError(path, "it holds only resources; name the .mdx beside it")
    if is_image(path):
        return Folder(path.parent, only=[path.name])
    raise SourceError(path, "it is not an image, zip, MDX, EPUB, HTML or font file")


def _open_zip(archive: Archive, every_image: bool) -> Source:
    from workbench.sources.epub import Epub
    from workbench.sources.imagezip import ImageZip
    from workbench.sources.yomitan import BANK, Yomitan

    if archive.path.suffix.lower() == ".epub" or "META-INF/container.xml" in archive.members:
        return Epub(archive, every_image)
    if any(map(BANK.fullmatch, archive.members)):
        return Yomitan(archive, every_image)
    return ImageZip(archive, every_image)
