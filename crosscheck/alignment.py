"""Line two trees up: the path that shows they are the same, or the one place where they differ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from crosscheck.conventions import FOLD_OF
from crosscheck.matcher import Matcher
from crosscheck.notation import Node, spell

_BUDGET = 400
"""Steps of search for one difference. Past it, the best one found so far stands."""

Kind = Literal["component", "operator", "order", "extra", "missing", "notation"]
Address = tuple[int, ...]
"""A side (0 or 1), then the operand taken at each level."""


@dataclass(frozen=True)
class Difference:
    """What the first tree has (`ours`) where the second has `theirs`."""

    kind: Kind
    ours: str
    theirs: str


@dataclass(frozen=True)
class Part:
    """A node of a decomposition path. A character that was opened has its sequence as one part."""

    token: str
    parts: tuple[Part, ...] = ()
    opened: bool = False
    differs: bool = False

    def written(self, depth: int) -> str:
        """The IDS, with characters opened `depth` times."""
        if self.opened:
            return self.parts[0].written(depth - 1) if depth else self.token
        return self.token + "".join(part.written(depth) for part in self.parts)

    @property
    def depth(self) -> int:
        return self.opened + max((part.depth for part in self.parts), default=0)

    @property
    def steps(self) -> list[str]:
        """The path as text: 湖, ⿰氵胡, ⿰氵⿰古月."""
        return [self.written(depth) for depth in range(self.depth + 1)]


@dataclass(frozen=True)
class Alignment:
    ours: Part
    theirs: Part
    difference: Difference | None = None


class _Item(NamedTuple):
    address: Address
    node: Node

    @property
    def operands(self) -> list[_Item]:
        return [_Item((*self.address, n), child) for n, child in enumerate(self.node.children)]


_Opening = tuple[dict[Address, Node], _Item]


def _open(item: _Item, sequence: Node) -> _Opening:
    return {item.address: sequence}, _Item((*item.address, 0), sequence)


@dataclass(frozen=True)
class _Finding:
    difference: Difference
    cost: float
    marked: tuple[_Item, ...]
    opened: dict[Address, Node] = field(default_factory=dict)


class Aligner:
    """One comparison. The matcher says what is the same; this finds out how."""

    def __init__(self, matcher: Matcher, ours: Node, theirs: Node) -> None:
        self._matcher = matcher
        self._roots = _Item((0,), ours), _Item((1,), theirs)
        self._budget = _BUDGET

    def path(self, root_sequences: Sequence[Node] = ()) -> Alignment:
        """Open both trees until they read alike. They must be the same in the matcher's tier."""
        ours, theirs = self._roots
        own = (_open(theirs, tree) for tree in root_sequences if tree != theirs.node)
        if found := self._best_opening(own, ours.node):
            return self._alignment(found[0] | self._prove(ours, found[1]))
        return self._alignment(self._prove(ours, theirs))

    def difference(self) -> Alignment:
        """Find the smallest single difference; there is none if the trees differ in several places."""
        ours, theirs = self._roots
        found = (
            replace(finding, opened=first | second | finding.opened)
            for first, a in self._as_trees(ours)
            for second, b in self._as_trees(theirs)
            for finding in self._within(a, b)
        )
        if best := min(found, key=lambda finding: finding.cost, default=None):
            return self._alignment(best.opened, best)
        opened, _ = next(self._as_trees(theirs), ({}, theirs))
        return self._alignment(opened)

    def _alignment(self, opened: dict[Address, Node], finding: _Finding | None = None) -> Alignment:
        marked = {item.address for item in finding.marked} if finding else set()

        def part(item: _Item) -> Part:
            tree = opened.get(item.address)
            below = [_Item((*item.address, 0), tree)] if tree else item.operands
            return Part(
                item.node.token, tuple(map(part, below)), bool(tree), item.address in marked
            )

        return Alignment(
            part(self._roots[0]), part(self._roots[1]), finding.difference if finding else None
        )

    def _openings(self, item: _Item) -> Iterator[_Opening]:
        for tree in self._matcher.expansions(item.node.head) if item.node.is_character else ():
            yield _open(item, tree)

    def _best_opening(self, openings: Iterable[_Opening], other: Node) -> _Opening | None:
        """Of the sequences that are the same as `other`, the one most like it."""
        return max(
            (opening for opening in openings if self._matcher.same(opening[1].node, other)),
            key=lambda found: (
                found[1].node == other,
                self._matcher.same_parts(found[1].node, other),
            ),
            default=None,
        )

    def _as_trees(self, item: _Item) -> Iterator[_Opening]:
        return self._openings(item) if item.node.is_character else iter([({}, item)])

    def _flat(self, direction: str, item: _Item) -> list[_Item]:
        if self._matcher.direction(item.node) != direction:
            return [item]
        return [leaf for operand in item.operands for leaf in self._flat(direction, operand)]

    def _regroupings(
        self, direction: str, a: list[_Item], b: list[_Item], end: int
    ) -> Iterator[tuple[dict[Address, Node], list[_Item], list[_Item]]]:
        """The two runs, with the first (0) or last (-1) operand of one opened along the run."""
        for run in (b, a):
            for opened, item in self._openings(run[end]):
                if self._matcher.direction(item.node) == direction:
                    parts = self._flat(direction, item)
                    longer = parts + run[1:] if end == 0 else run[:-1] + parts
                    yield (opened, longer, b) if run is a else (opened, a, longer)

    def _prove(self, a: _Item, b: _Item) -> dict[Address, Node]:
        if a.node == b.node or b.node.token in FOLD_OF.get(a.node.token, ()):
            return {}
        for leaf, other in ((b, a), (a, b)):
            if found := self._best_opening(self._openings(leaf), other.node):
                return found[0] | self._prove(found[1], other)
        direction = self._matcher.direction(a.node)
        if direction and direction == self._matcher.direction(b.node):
            return self._prove_run(direction, self._flat(direction, a), self._flat(direction, b))
        pairs = zip(a.operands, b.operands, strict=True) if a.node.token == b.node.token else ()
        return {address: tree for pair in pairs for address, tree in self._prove(*pair).items()}

    def _prove_run(self, direction: str, a: list[_Item], b: list[_Item]) -> dict[Address, Node]:
        def same(ours: list[_Item], theirs: list[_Item]) -> bool:
            return self._matcher.same_run(
                direction, [x.node for x in ours], [y.node for y in theirs]
            )

        if not a or not b:
            return {}
        if self._matcher.same(a[0].node, b[0].node) and same(a[1:], b[1:]):
            return self._prove(a[0], b[0]) | self._prove_run(direction, a[1:], b[1:])
        for opened, ours, theirs in self._regroupings(direction, a, b, 0):
            if same(ours, theirs):
                return opened | self._prove_run(direction, ours, theirs)
        return {}

    def _between(self, a: _Item, b: _Item) -> Iterator[_Finding]:
        """Ways to tell two operands apart: as wholes, or inside unless both have names."""
        yield self._finding("component", [a], [b], str(a.node), str(b.node))
        if not (a.node.is_character and b.node.is_character):
            for first, x in self._as_trees(a):
                for second, y in self._as_trees(b):
                    for finding in self._within(x, y):
                        yield replace(finding, opened=first | second | finding.opened)

    def _within(self, a: _Item, b: _Item) -> Iterator[_Finding]:
        """Differences between two trees that leave something in common."""
        self._budget -= 1
        if self._budget < 0:
            return
        same, x, y = self._matcher.same, a.node, b.node
        alike = len(x.children) == len(y.children) and all(map(same, x.children, y.children))
        if x.token != y.token and alike and (x.children or x.head == y.head):
            kind: Kind = "notation" if x.head[0] == y.head[0] else "operator"
            yield _Finding(Difference(kind, x.token, y.token), 0.5, (a, b))
            return
        direction = self._matcher.direction(x) or self._matcher.direction(y)
        if direction:
            yield from self._within_run(
                direction, self._flat(direction, a), self._flat(direction, b)
            )
        if x.token == y.token and not self._matcher.direction(x):
            pairs = zip(a.operands, b.operands, strict=True)
            differing = [(p, q) for p, q in pairs if not same(p.node, q.node)]
            if len(differing) == 1:
                yield from self._between(*differing[0])
            elif differing and all(map(same, x.children, y.children[::-1])):
                yield _Finding(Difference("order", str(x), str(y)), 0.5, (*a.operands, *b.operands))

    def _within_run(
        self, direction: str, a: list[_Item], b: list[_Item], shared: bool = False
    ) -> Iterator[_Finding]:
        self._budget -= 1
        same = self._matcher.same
        for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
            while a and b and same(a[end].node, b[end].node):
                a, b, shared = a[rest], b[rest], True
        ours, theirs = (
            str(spell(direction, [i.node for i in run])) if run else "" for run in (a, b)
        )
        if not a or not b:
            if a or b:
                yield self._finding("extra" if a else "missing", a, b, ours, theirs)
            return
        if len(a) == len(b) == 1:
            yield from self._between(a[0], b[0]) if shared else ()
            return
        if len(a) == len(b) == 2 and same(a[0].node, b[1].node) and same(a[1].node, b[0].node):
            yield _Finding(Difference("order", ours, theirs), 0.5, (*a, *b))
        elif shared and 1 in (len(a), len(b)):
            yield self._finding("component", a, b, ours, theirs)
        for end in (0, -1):
            for opened, longer_a, longer_b in self._regroupings(direction, a, b, end):
                if self._budget > 0:
                    for finding in self._within_run(direction, longer_a, longer_b, shared):
                        yield replace(finding, opened=opened | finding.opened)

    def _finding(
        self, kind: Kind, a: list[_Item], b: list[_Item], ours: str, theirs: str
    ) -> _Finding:
        # Of two findings, the one with fewer strokes in it is nearer, and then the shorter to say.
        strokes = sum(self._strokes(item.node) for item in a + b)
        return _Finding(Difference(kind, ours, theirs), strokes + len(ours + theirs) / 2, (*a, *b))

    def _strokes(self, node: Node) -> int:
        if node.children:
            return sum(map(self._strokes, node.children))
        trees = self._matcher.expansions(node.head) if node.is_character else []
        return self._strokes(trees[0]) if trees else 1
