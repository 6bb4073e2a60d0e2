"""Opening a database: it is made, or brought to the current schema."""

from __future__ import annotations

import os

from sqlalchemy import inspect, text

from db.engine import DatabaseError, Engine
from db.schema import REVISION


class Database(Engine):
    def __init__(self, location: str | os.PathLike[str], create: bool = False) -> None:
        super().__init__(location, create)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        with self.read() as connection:
            tables = inspect(connection).get_table_names()
            query = text("SELECT version_num FROM gaiji_version")
            revision = connection.scalar(query) if "gaiji_version" in tables else None
        if revision is None and tables and self.path:
            raise DatabaseError(f"{self.name} is another program's database")
        if revision != REVISION:
            from db.upgrade import upgrade  # Alembic is slow to import, and seldom needed.

            upgrade(self, revision)
        if self.path:
            with self._connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
