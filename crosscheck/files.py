"""Where gaiji's own files are, and how any file is written."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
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
    partial = path.with_name(f".{path.name[:80]}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, partial, str(partial)):
            error.filename = str(path)
        raise
    finally:
        if partial.exists():
            partial.unlink()
