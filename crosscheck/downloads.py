"""Outside files that are fetched once into the user's cache, and checked against their SHA-256."""

from __future__ import annotations

import logging
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crosscheck.files import cache_folder

log = logging.getLogger(__name__)
_TIMEOUT = (5, 60)
"""Seconds to connect, and to wait for more of the file."""
_RETRIES = 2
_PAUSE = 24 * 3600
"""Seconds for which a download that failed is not tried again, so that offline starts are quick."""


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str

    def fetch(self) -> Path | None:
        """The cached file, or None if it cannot be had now."""
        site, _, name = self.url.rpartition("/")
        path = cache_folder() / self.sha256[:12] / name
        if path.exists():
            return path
        offline, failed = os.environ.get("GAIJI_OFFLINE", ""), path.with_name("failed")
        if offline not in ("", "0"):
            return None
        if not offline and failed.exists() and time.time() - failed.stat().st_mtime < _PAUSE:
            return None
        import pooch  # Slow to import, and needed once.

        pooch.get_logger().setLevel(logging.WARNING)
        known = pooch.create(
            path.parent, f"{site}/", registry={name: self.sha256}, retry_if_failed=_RETRIES
        )
        try:
            known.fetch(name, downloader=pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUT))
        except (OSError, ValueError) as error:
            log.debug("cannot download %s: %s", self.url, error)
            with suppress(OSError):
                failed.touch()
            return None
        return path
