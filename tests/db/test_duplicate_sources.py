"""Schema 0001 knew a source by its path, so a released database may hold one book several times.

The fixture was made by that release. It has the book of `tests.pages` as first checked, the same
after a move, another book that shares a glyph, and a later edition with one more entry. The twins
were told apart in the first, and one occurrence was decided in the second.
"""

from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, func, insert, select, text

from db.database import Database
from db.engine import Engine
from db.schema import decisions
from db.upgrade import MIGRATIONS
from tests.pages import ENTRIES, TWINS, give, rewritten, write_page

FIXTURE = Path(__file__).with_name("released") / "0001-duplicates.db"


@pytest.fixture
def released(gaiji, location):
    """The command line, on the fixture's rows in schema 0001."""
    config, tables = Config(), MetaData()
    config.set_main_option("script_location", str(MIGRATIONS))
    fixture = create_engine(f"sqlite:///file:{FIXTURE}?mode=ro&uri=true")
    with Engine(location, True) as engine, engine.write() as copy, fixture.connect() as original:
        config.attributes["connection"] = copy
        command.upgrade(config, "0001")
        tables.reflect(copy, only=lambda name, _: name != "gaiji_version")
        for table in tables.sorted_tables:
            for row in original.execute(select(table)):
                copy.execute(insert(table), row._asdict())
            if "id" in table.c and not engine.path:
                copy.execute(text(f"SELECT setval('{table}_id_seq', max(id)) FROM {table}"))
    fixture.dispose()
    return lambda *arguments: gaiji(*arguments, "--db", location)


def test_they_become_one_source_with_all_their_decisions(released, location):
    assert [line.split("\t")[:2] for line in released("sources").out.splitlines()] == [
        ["first/book.html", "4"],
        ["other/book.html", "2"],
    ]
    with Database(location) as database, database.read() as connection:
        assert connection.scalar(select(func.count()).select_from(decisions)) == 6
    page = write_page("now/book.html", ENTRIES | {5: "v.png"}, TWINS | {"v.png": 5})
    assert "0 read now" in released("check", page).out
    give(5, "末", db=location)
    assert rewritten(released, page) == {1: "日", 2: "曰", 3: "土", 4: "士", 5: "末"}


def test_such_a_database_is_merged_without_being_upgraded(book):
    before = FIXTURE.read_bytes()
    Path("old.db").write_bytes(before)
    book("merge", "old.db")
    assert rewritten(book, "a/book.html") == {1: "日", 2: "曰", 3: "土", 4: "士"}
    assert Path("old.db").read_bytes() == before
