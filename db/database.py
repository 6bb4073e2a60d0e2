"""Opening a database: it is made, or brought to the current schema."""

from __future__ import annotations

import os

from db.engine import Engine
from db.schema import REVISION


class Database(Engine):
    def __init__(
        self, location: str | os.PathLike[str], create: bool = False, keep_backup: bool = True
    ) -> None:
        super().__init__(location, create)
        try:
            self._prepare(keep_backup)
        except BaseException:
            self.close()
            raise

    def _prepare(self, keep_backup: bool) -> None:
        if (revision := self.revision()) != REVISION:
            from db.upgrade import upgrade  # Alembic is slow to import, and seldom needed.

            upgrade(self, revision, keep_backup)
        if self.path:
            with self._connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
