"""The HTML that the views show."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import quote

from markupsafe import Markup
from PIL import Image

from crosscheck import IdsError, parse
from crosscheck.paths import Branch
from crosscheck.unicode import codepoints
from db.progress import progress
from db.records import Answer, State
from workbench.display.drawing import data_uri, framed, png
from workbench.display.tags import tag
from workbench.review.desk import Desk

_RARE = re.compile("[\u3400-\u4dbf\U00020000-\U0003ffff]")


def legible(desk: Desk, text: str) -> str:
    """Code points in place of the rare characters that would be empty boxes."""
    known = desk.services.fonts.file_of
    return _RARE.sub(
        lambda found: found[0] if found[0] in known else f"[{codepoints(found[0])}]", text
    )


def plain(desk: Desk, ids: str) -> str:
    try:
        return legible(desk, str(desk.services.dictionary.plain(parse(ids))))
    except IdsError:
        return ids


def picture(image: Image.Image, alt: str) -> Markup:
    return tag("img.tile", src=data_uri(png(image)), alt=alt)


def glyph_tile(desk: Desk, ink: Image.Image | None, size: int) -> Markup:
    if ink is None:
        return tag("div.tile.words", desk.say("verdict.unreadable"))
    return picture(framed(ink, size), desk.say("focus.glyph"))


def answer_tile(desk: Desk, answer: Answer, size: int) -> Markup:
    """A character drawn as the glyph is. Where it cannot be, its code point and IDS."""
    if ink := desk.services.fonts.ink(answer.char):
        return picture(framed(ink, size), answer.char)
    note = tag("small", codepoints(answer.char) or desk.say(f"status.{answer.status}"))
    hint = desk.say("focus.no_font") if answer.char else ""
    return tag(
        "div.tile.words", tag("span", legible(desk, answer.ids or answer.text)), note, title=hint
    )


def links(char: str) -> Markup:
    targets = {
        "zi.tools": f"https://zi.tools/zi/{quote(char[0])}",
        "GlyphWiki": f"https://glyphwiki.org/wiki/u{ord(char[0]):04x}",
    }
    return tag(
        "span.links",
        *(
            tag("a", name, href=url, target="_blank", rel="noreferrer")
            for name, url in targets.items()
        ),
    )


def tree(desk: Desk, root: Branch) -> Markup:
    def branch(part: Branch) -> Markup:
        label, differs = [part.token], part.differs
        while part.opened:  # A character and its operator share a node.
            part = part.parts[0]
            label.append(part.token)
        node = tag("mark" if differs or part.differs else "span", legible(desk, " ".join(label)))
        return tag("li", node, tag("ul", *map(branch, part.parts)) if part.parts else "")

    return tag("ul.tree", branch(root))


def panel(title: str, rows: Iterable[Markup], name: str = "") -> Markup:
    return tag(f"section.{name}", tag("header", title), *rows)


def status_line(desk: Desk) -> Markup:
    """Progress at a glance, and what the last key did."""
    done, say = progress(desk.services.database), desk.say
    counts = {
        "verified": done.states[State.VERIFIED],
        "agreed": done.agreed,
        "aside": done.states[State.ASIDE],
        "waiting": done.waiting,
    }
    bar = tag(
        "div.bar", *(tag(f"i.{name}", style=f"flex:{number}") for name, number in counts.items())
    )
    legend = [
        tag(f"span.{name}", say(f"progress.{name}", count=f"{n:,}")) for name, n in counts.items()
    ]
    tone, sentence = desk.notice
    return tag(
        "div.status", bar, *legend, tag(f"output.{tone}", legible(desk, sentence), title=sentence)
    )
