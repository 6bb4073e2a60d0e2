"""Outside files that are fetched once into the user's cache, and checked against their SHA-256."""

from __future__ import annotations

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from crosscheck.files import cache_folder

log = logging.getLogger(__name__)
_TIMEOUT = 3


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str

    def fetch(self) -> Path | None:
        """The cached file, or None if it cannot be had now."""
        path = cache_folder() / f"{self.sha256[:12]}" / self.url.rpartition("/")[2]
        if path.exists():
            return path
        if os.environ.get("GAIJI_OFFLINE", "") not in ("", "0"):
            return None
        import pooch  # Slow to import, and needed once.

        pooch.get_logger().setLevel(logging.WARNING)
        try:
            pooch.retrieve(
                self.url,
                self.sha256,
                path.name,
                path.parent,
                downloader=pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUT),
            )
        except (OSError, ValueError) as error:
            log.debug("cannot download %s: %s", self.url, error)
            return None
        return path
