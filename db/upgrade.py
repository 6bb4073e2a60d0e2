"""Bring a database to the current schema, in one transaction and after a backup."""

from __future__ import annotations

import logging
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from db.backup import back_up, backup_name
from db.engine import DatabaseError, Engine
from db.repair import repair

log = logging.getLogger(__name__)
MIGRATIONS = Path(__file__).with_name("migrations")


def upgrade(database: Engine, revision: str | None, keep_backup: bool) -> None:
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    if revision is not None:
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        if revision not in known:
            raise DatabaseError(
                f"{database.name} was made by a newer release of gaiji; upgrade gaiji"
            )
        if keep_backup:
            back_up(database, copy := backup_name(database))
            log.warning("upgrading %s; its backup is %s", database.name, copy)
    with database.rebuild() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        repair(connection)
