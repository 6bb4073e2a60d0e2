"""The grid's cells: which answer each one shows, and whether it starts ticked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from crosscheck.verdicts.result import Verdict
from db.queries.cards import Card
from db.rules.records import EVERYWHERE, Answer, Entry, Status, editor_key
from workbench.review.offers import Offer

PICTURE = Answer(Status.PICTURE)
LIKELY = 0.975
"""The least confidence at which the models' answer starts ticked."""


@dataclass(frozen=True)
class Cell:
    card: Card
    """As it was first shown."""
    answer: Answer | None
    first: Offer | None
    """The glyph's own first answer, which a group's may differ from."""
    is_open: bool
    """What an editor has settled, set aside or questioned is only ever ticked by a click on it."""
    is_likely: bool
    ticked: bool
    is_refused: bool
    """Whether this editor's own "no" to the answer stands."""
    clash: Entry | None = None
    is_kept: bool = False
    """Whether the editor asked to keep its whole page as pictures."""

    @property
    def is_first(self) -> bool:
        return bool(self.first and self.answer and self.first.answer.key == self.answer.key)

    @property
    def is_agreed(self) -> bool:
        is_undecided = self.is_first and not self.card.standing
        return is_undecided and self.card.result.verdict == Verdict.AGREE

    @property
    def rejected_by(self) -> list[str]:
        return self.card.rejected_by(self.answer) if self.answer else []

    @property
    def may_be_ticked_unasked(self) -> bool:
        return self.is_open and not (self.rejected_by or self.is_refused or self.clash)

    def as_left(self, before: Cell | None) -> Cell:
        """With the tick that the editor left it, unless something has been said against that since."""
        if not before or before.answer != self.answer:
            return replace(self, ticked=False) if before else self
        is_same = before.card.revision == self.card.revision
        return replace(self, ticked=before.ticked and (is_same or self.may_be_ticked_unasked))


def cell_of(card: Card, offers: Sequence[Offer], shared: Answer | None, editor: str) -> Cell:
    first = next((offer for offer in offers if offer.scope == EVERYWHERE), None)
    answer = shared or (first.answer if first else None)
    is_first = bool(first and answer and first.answer.key == answer.key)
    standing = card.standing
    is_free = not standing or (
        standing.awaits_second and is_first and standing.unseconded_editor != editor_key(editor)
    )
    is_questioned = card.doubts or card.is_contested or card.narrower or card.claim
    is_open = bool(answer and is_free and not (is_questioned or card.twins[1:]))
    is_likely = bool(first and is_first and (first.given or first.probability >= LIKELY))
    is_refused = editor_key(editor) in map(editor_key, card.rejected_by(answer) if answer else ())
    cell = Cell(card, answer, first, is_open, is_likely, False, is_refused)
    return replace(cell, ticked=is_likely and cell.may_be_ticked_unasked)


def picture_cell(card: Card, offers: Sequence[Offer], editor: str) -> Cell:
    """To keep a page as pictures is the editor's own word on it, and no guess of the models."""
    cell = cell_of(card, offers, PICTURE, editor)
    return replace(cell, ticked=cell.may_be_ticked_unasked, is_kept=True)
