"""From the decisions to a plan: what to write at each place of a book."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable

from crosscheck.errors import GaijiError
from crosscheck.unicode import PRIVATE, private_char
from db.database import Database
from db.intake import known_glyphs
from db.inventory import Inventory
from db.private import give
from db.records import Answer, State, Status
from db.results import content_of
from db.rulings import DOUBTED, rulings
from workbench.display.fonts import Fonts
from workbench.display.outlines import Outline
from workbench.display.tracing import trace
from workbench.display.webfont import outlines_for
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
    warnings = [
        f"{file} stays an image where it is unclear which of its glyph's decisions holds; "
        "check the book, and review it"
        for file, own in sorted(found.items())
        if any(ruling is DOUBTED for ruling in own.values())
    ]
    answers = {
        (file, place): (ruling.answer, ruling.state)
        for file, own in found.items()
        for place, ruling in own.items()
        if ruling.answer and (ruling.state != State.AGREED or options.include_agreed)
    }
    texts = {place: _text(answer, options) for place, (answer, _) in answers.items()}
    written = "".join(sorted(set(texts.values())))
    outlines: dict[str, Outline] = {}
    private: dict[str, str] = {}
    if options.embed_font and written:
        outlines = outlines_for(load_fonts(), written, warnings.append)
    if options.inexact == "pua":
        files = {file: inventory.files[file] for (file, _), text in texts.items() if not text}
        in_use = source.private_chars(options) | set(PRIVATE.findall(written))
        private, traced = _private(database, files, in_use, warnings)
        outlines |= traced
    changes = {}
    for place, (answer, state) in answers.items():
        status = state if state == State.AGREED else answer.status
        if text := texts[place] or private.get(place[0]):
            changes[place] = Change(text, False, status, options.embed_font or not texts[place])
        elif alt := answer.ids or answer.char:
            changes[place] = Change(alt, True, status)
    return Plan(options, changes, tuple(warnings), outlines)


def _text(answer: Answer, options: Options) -> str:
    """What stands for a glyph, short of a private-use character."""
    if options.normalise and answer.standard_form:
        return answer.standard_form
    if answer.status in (Status.EXACT, Status.NOT_HAN):
        return answer.char or answer.text
    return {"ids": answer.ids, "standard": answer.standard_form}.get(options.inexact, "")


def _private(
    database: Database, files: dict[str, str], in_use: set[str], warnings: list[str]
) -> tuple[dict[str, str], dict[str, Outline]]:
    """Each file's private-use character, and each character's outline."""
    traced = {sha256: trace(content_of(database, sha256)) for sha256 in set(files.values())}
    wanted: dict[str, list[str]] = defaultdict(list)
    for file, sha256 in sorted(files.items()):
        if traced[sha256]:
            wanted[sha256] += private_char(file)
        else:
            warnings.append(f"{file} stays an image, as it cannot be traced")
    chars = give(database, wanted, in_use)
    return (
        {file: chars[sha256] for file, sha256 in files.items() if sha256 in chars},
        {chars[sha256]: outline for sha256, outline in traced.items() if outline},
    )
