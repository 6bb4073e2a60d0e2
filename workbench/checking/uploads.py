"""Check files that were uploaded, in the background."""

from __future__ import annotations

import logging
import re
import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import IO

import platformdirs

from crosscheck.errors import GaijiError
from db.database import Database
from db.identity import UnclearError
from db.results import unread
from db.sources import valid_name
from workbench.checking.checker import Checker
from workbench.checking.pipeline import recognise
from workbench.checking.taking import Taken, take_in
from workbench.sources import open_source
from workbench.sources.belongings import WITH_LOOSE_FILES
from workbench.sources.folder import Folder, is_image

log = logging.getLogger(__name__)
_COMPANIONS = (".mdd", ".css", ".js")


@dataclass
class Job:
    found: int = 0
    to_read: int | None = None
    read: int = 0
    finished: bool = False
    taken: list[Taken] = field(default_factory=list)
    unclear: list[UnclearError] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


class Uploads:
    def __init__(self, database: Database, checker: Checker) -> None:
        self._database, self._checker = database, checker
        self._turn = threading.Lock()
        self.folder = Path(
            f"{database.path}.uploads" if database.path else platformdirs.user_data_dir("gaiji")
        )

    def start(self, files: Sequence[tuple[str, IO[bytes]]], known_as: str = "") -> Job:
        """Keep the files, then check them. With none, finish what an earlier check left unread."""
        known_as = known_as and valid_name(known_as)
        paths = self._keep(files) if files else []
        job = Job()
        threading.Thread(target=self._run, args=(job, paths, known_as), daemon=True).start()
        return job

    def _keep(self, files: Sequence[tuple[str, IO[bytes]]]) -> list[Path]:
        folder = _unused(self.folder / f"{datetime.now(UTC):%Y-%m-%d %H.%M.%S}", "")
        folder.mkdir(parents=True)
        paths = []
        for name, stream in files:
            # The name is the browser's to choose, so only its last part counts.
            safe = Path(
                re.sub(r'[\0-\x1f:*?"<>|]', "_", re.split(r"[/\\]", name)[-1]).lstrip(".") or "file"
            )
            paths.append(path := _unused(folder / safe.stem[:80], safe.suffix[:10]))
            with path.open("xb") as out:
                shutil.copyfileobj(stream, out)
        return paths

    def _run(self, job: Job, paths: list[Path], known_as: str) -> None:
        def found(number: int) -> None:
            job.found += number

        def read(number: int) -> None:
            job.read += number

        try:
            with self._turn:
                if len(books := _sources_among(paths)) > 1 and known_as:
                    raise GaijiError("a source can be chosen for only one book at a time")
                for path in books:
                    try:
                        source = Folder(path) if path.is_dir() else open_source(path)
                        source.name = path.name
                        job.taken.append(take_in(self._database, source, found, known_as))
                    except UnclearError as error:
                        job.unclear.append(error)
                    except GaijiError as error:
                        job.errors.append(str(error).replace(str(path), path.name))
                job.to_read = len(wanted := unread(self._database))
                recognise(self._database, wanted, self._checker, read)
        except (
            Exception
        ) as error:  # There is no caller to raise to, and the page must not wait for ever.
            log.error("checking the upload failed", exc_info=not isinstance(error, GaijiError))
            job.errors.append(str(error))
        finally:
            job.finished = True


def _sources_among(paths: list[Path]) -> list[Path]:
    """Images are a source together, unless they came with a dictionary that refers to them."""
    suffixes = {path.suffix.lower() for path in paths}
    others = [path for path in paths if not is_image(path)]
    loose = len(others) < len(paths) and suffixes.isdisjoint(WITH_LOOSE_FILES)
    main = [path for path in others if path.suffix.lower() not in _COMPANIONS]
    return ([paths[0].parent] if loose else []) + main or others


def _unused(stem: Path, suffix: str) -> Path:
    names = (Path(f"{stem}{f' ({n})' if n > 1 else ''}{suffix}") for n in count(1))
    return next(name for name in names if not name.exists())
