"""One editor's place in the work, and what their keys do to it. Nothing here draws."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from db import decisions, queue
from db.cards import Card, cards
from db.queue import Filter
from db.records import EVERYWHERE, Answer, Decision, Entry, Scope, Status
from workbench.review.language import Words
from workbench.review.services import Services

GLANCE = 0.5
"""Seconds that what follows a decision must be up before it can be decided itself."""
GRID = 36


@dataclass
class Desk:
    services: Services
    editor: str
    say: Words
    filter: Filter = field(default_factory=Filter)
    current: int | None = None
    trail: list[int] = field(default_factory=list)
    page: list[int] = field(default_factory=list)
    """The glyphs in the grid."""
    correcting: Status | None = None
    overlay: bool = False
    notice: tuple[str, str] = ("", "")
    """A tone (a CSS class) and a sentence about the last thing done."""
    turn: int = 0
    """Counts what was put before the editor. In a widget's key, it retires the widget with its glyph."""
    _ready_at: float = 0.0
    _awaits_display: bool = False

    def set_filter(self, wanted: Filter) -> None:
        if wanted != self.filter:
            self.filter, self.page = wanted, []
            self.show(None)

    def show(self, glyph_id: int | None) -> None:
        self.current, self.correcting = glyph_id, None
        self.turn += 1

    def card(self) -> Card | None:
        if self.current is None:
            self._take(None)
        return next(iter(cards(self.services.database, [self.current or 0])), None)

    def grid(self) -> list[Card]:
        self.page = self.page or queue.take(self.services.database, self.filter, self.editor, GRID)
        return cards(self.services.database, self.page)

    def forward(self) -> None:
        if self.current is not None:
            self.trail.append(self.current)
        self._take(self.current)

    def back(self) -> None:
        if self.trail:
            self.show(self.trail.pop())

    def next_page(self) -> None:
        after = self.page[-1] if self.page else None
        self.page = queue.take(self.services.database, self.filter, self.editor, GRID, after)
        self.show(None)

    def _take(self, after: int | None) -> None:
        self.show(
            next(iter(queue.take(self.services.database, self.filter, self.editor, 1, after)), None)
        )

    def displayed(self) -> None:
        """A view calls this once it has drawn what there is to decide."""
        if self._awaits_display:
            self._awaits_display, self._ready_at = False, time.monotonic() + GLANCE

    def settle(self, card: Card, answer: Answer, scope: Scope = EVERYWHERE) -> None:
        """Decide the glyph in focus, and move on unless more of its occurrences may need deciding."""
        done = self.decide([(card, answer)], scope)
        if done and scope == EVERYWHERE:
            self.page = []
            self.forward()
        elif done:
            self.show(card.id)

    def decide(self, answers: Sequence[tuple[Card, Answer]], scope: Scope = EVERYWHERE) -> bool:
        """Store answers as one action. Returns whether all of them were stored."""
        if self.too_soon():
            return False
        wanted = [Decision(card.id, answer, self.editor, scope) for card, answer in answers]
        outcome = decisions.decide(
            self.services.database, wanted, {c.id: c.revision for c, _ in answers}
        )
        self._awaits_display = True
        if outcome.clashes:
            self._report_clash("notice.clash", outcome.clashes)
        elif len(answers) == 1:
            self.notice = "good", self.say("notice.saved", answer=self.phrase(answers[0][1]))
        else:
            self.notice = "good", self.say("notice.saved_many", count=len(answers))
        return not outcome.clashes

    def too_soon(self) -> bool:
        """Whether a press is the second half of a double press."""
        if early := self._awaits_display or time.monotonic() < self._ready_at:
            self.notice = "warn", self.say("notice.too_soon")
        return early

    def undo(self) -> None:
        outcome = decisions.undo(self.services.database, self.editor)
        self.notice = (
            "good",
            self.say(
                "notice.undone" if outcome.done else "notice.nothing_to_undo",
                count=len(outcome.done),
            ),
        )
        if outcome.clashes:
            self._report_clash("notice.undo_clash", outcome.clashes)
        if outcome.done:
            self.trail = [glyph_id for glyph_id in self.trail if glyph_id not in outcome.done]
            self.page = []
            self.show(outcome.done[0])

    def phrase(self, answer: Answer) -> str:
        parts = (self.say(f"status.{answer.status}"), answer.char, answer.ids, answer.text)
        return " ".join(part for part in parts if part)

    def _report_clash(self, message: str, clashes: Sequence[Entry]) -> None:
        decision = clashes[0].decision
        said = (
            self.say("history.undone", answer=self.phrase(decision.answer))
            if clashes[0].undoes
            else self.phrase(decision.answer)
        )
        self.notice = (
            "bad",
            self.say(message, count=len(clashes), editor=decision.editor, answer=said),
        )
