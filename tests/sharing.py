"""Costly set-up that is done once in each test process, for the commands that run inside it."""

import sqlite3
from contextlib import closing
from functools import cache

import pytest
import torch

from crosscheck import Dictionary
from crosscheck.dictionary.locate import EMBEDDED
from db import upgrade
from db.database import Database
from models import pair
from models.folder import ModelChoice
from models.pair import ModelPair
from tests.support import SHARED

_DICTIONARIES = (EMBEDDED, SHARED / "data/ids_lv1.txt")
_read_once = cache(lambda models, files, read=ModelPair.read: read(models, files))


@pytest.fixture(scope="session", autouse=True)
def loaded_once(isolated):
    """The two real dictionaries, and the shipped models with each.

    A test that wants other networks must name a folder of weights, and never patch their loading.
    """
    load, build_once, loaded = Dictionary.load, cache(ModelPair), {}

    def dictionary(path):
        if path not in _DICTIONARIES:
            return load(path)
        return loaded.get(path) or loaded.setdefault(path, load(path))

    def models(choice, dictionary):
        usual = choice == ModelChoice() and dictionary in loaded.values()
        return (build_once if usual else ModelPair)(choice, dictionary)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Dictionary, "load", dictionary)
        patch.setattr(pair, "ModelPair", models)
        torch.set_num_threads(1)  # The other cores have tests of their own.
        yield


@pytest.fixture(scope="session", autouse=True)
def migrated_once(tmp_path_factory):
    """A new SQLite database is a copy of one that the real migrations made."""
    empty, migrate = tmp_path_factory.mktemp("empty") / "gaiji.db", upgrade.upgrade
    Database(empty, create=True).close()

    def made(database, revision, keep_backup):
        if revision or not database.path:
            return migrate(database, revision, keep_backup)
        with closing(sqlite3.connect(empty)) as old, closing(sqlite3.connect(database.path)) as new:
            return old.backup(new)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(upgrade, "upgrade", made)
        yield


@pytest.fixture(autouse=True)
def read_once(request, monkeypatch):
    """The same models give the same batch the same readings, except to the tests of the models."""
    if request.path.parent.name != "models":
        monkeypatch.setattr(ModelPair, "read", lambda self, files: _read_once(self, tuple(files)))
