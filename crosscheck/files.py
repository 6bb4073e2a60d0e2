"""Where gaiji's own files are, and how any file is written."""

from __future__ import annotations

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

_ROOT = Path(__file__).parent.parent


def bundled(package: str, path: str) -> Path:
    """A file of ``weights/`` or ``data/``: inside `package` in a wheel, at the top in a checkout."""
    installed = _ROOT / package / path
    return installed if installed.exists() else _ROOT / path


def cache_folder() -> Path:
    return Path(os.environ.get("GAIJI_CACHE") or platformdirs.user_cache_dir("gaiji"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` only once it is whole and on disk."""
    partial = _beside(path)
    try:
        yield partial
        _flush(partial)
        _move(partial, path)
    except OSError as error:
        if error.filename in (None, partial, str(partial)):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):  # On Windows, a writer that failed may still hold it open.
            partial.unlink()


@contextmanager
def replacing_files(folder: Path, guard: Callable[[Path], None]) -> Iterator[Path]:
    """A temporary folder whose files go into `folder` once all are on disk, and `guard` allows each.

    Whatever else is in `folder` stays.
    """
    if folder.is_file():
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(folder))
    (partial := _beside(folder.resolve())).mkdir(parents=True)
    try:
        yield partial
        files = {p: folder / p.relative_to(partial) for p in partial.rglob("*") if p.is_file()}
        for path, target in files.items():
            guard(target)
            _flush(path)
        if not folder.exists():
            partial.rename(folder)
            return
        for path, target in files.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            _move(path, target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def same_file(one: Path, other: Path) -> bool:
    """Under any name, such as one in another letter case on Windows and macOS."""
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _move(whole: Path, target: Path) -> None:
    try:
        whole.replace(target)
    except PermissionError as error:  # Windows replaces no file that a program has open.
        cause = f"{error.strerror} (is it open in another program?)"
        raise PermissionError(error.errno, cause, str(target)) from None


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.partial")


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
