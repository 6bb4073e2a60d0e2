"""From the decisions to a plan: what to write at each place of a book."""

from __future__ import annotations

from collections.abc import Callable

from crosscheck.errors import GaijiError
from db.database import Database
from db.intake import known_glyphs
from db.inventory import Inventory
from db.records import State, Status
from db.rulings import DOUBTED, Ruling, rulings
from workbench.display.fonts import Fonts
from workbench.display.webfont import font_face
from workbench.rewrite.plan import Change, Options, Plan
from workbench.sources.base import Source


def make_plan(
    database: Database, source: Source, options: Options, load_fonts: Callable[[], Fonts]
) -> Plan:
    """Glyphs are matched by their bytes, so an image that changed since the check is left alone."""
    inventory, places = Inventory(), {}
    for picture in source.pictures(known_glyphs(database)):
        inventory.add(picture.file, picture.sha256, picture.uses)
        places[picture.file] = [use.place for use in picture.uses]
    found = rulings(database, inventory, places, source.name, source.location, options.known_as)
    if places and not found:
        raise GaijiError(
            f"{database.name} knows none of the glyphs in {source.name}; run gaiji check on it first"
        )
    changes = {
        (file, place): change
        for file, own in found.items()
        for place, ruling in own.items()
        if (change := _change(ruling, options))
    }
    warnings = [
        f"{file} stays an image where it is unclear which of its glyph's decisions holds; "
        "check the book, and review it"
        for file, own in sorted(found.items())
        if any(ruling is DOUBTED for ruling in own.values())
    ]
    written = "".join(sorted({c.text for c in changes.values() if not c.keeps_image}))
    font = ""
    if options.embed_font and written:
        font = font_face(load_fonts(), written, ".gaiji-text", warnings.append)
    return Plan(options, changes, tuple(warnings), font)


def _change(ruling: Ruling, options: Options) -> Change | None:
    if (answer := ruling.answer) is None:
        return None
    if ruling.state == State.AGREED:
        return Change(answer.char, False, ruling.state) if options.include_agreed else None
    if answer.status in (Status.EXACT, Status.NOT_HAN):
        text = answer.char or answer.text
    else:
        text = {"image": "", "ids": answer.ids, "standard": answer.char}[options.inexact]
    if text:
        return Change(text, False, answer.status)
    return Change(answer.ids, True, answer.status) if answer.ids else None
