"""The centre lines of any character's strokes, put together from those of common characters.

Make Me a Hanzi has the lines of about 9,500 characters. Cutting them as the dictionary says gives
each component in the shapes that it takes beside others, and layouts to set other components in.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from crosscheck.dictionary.rows import Row
from crosscheck.ids.notation import ARITY, Node

T = TypeVar("T")
Points = NDArray[np.float64]
Rivals = Mapping[Node, Sequence[Node]]
"""For a component, those that could be taken for it."""

MEDIANS = "hanzi-writer-data"
_IN_LINE, _AROUND = frozenset("⿰⿱⿲⿳"), frozenset("⿴⿵⿶⿷⿸⿹⿺")
_SINGLE_STROKES = frozenset(map(Node, "丶一丿丨"))
_SAME_COMPONENT, _SAME_SHAPE = 0.2, 0.085
"""How far strokes' ends may lie from their counterparts on average, as a share of the box."""
_MOST_TWIN_STROKES = 11
_LEAST_PITCH = 0.06
"""The share of the square that each of several parallel strokes needs."""
_MOST_STRETCH, _WORST_FIT = 1.5, 1.8
_DEEPEST = 5
_DEEPER = 0.5
"""The chance that a component is altered inside, rather than replaced whole."""


class Skeleton(NamedTuple):
    points: Points
    """Rows of x and y on the unit square, stroke after stroke."""
    lengths: tuple[int, ...]
    """How many of the points each stroke has."""

    @classmethod
    def of(cls, strokes: Sequence[Points]) -> Skeleton:
        return cls(np.concatenate(strokes), tuple(map(len, strokes)))

    @property
    def strokes(self) -> list[Points]:
        return [self.points[a:b] for a, b in pairwise((0, *accumulate(self.lengths)))]

    @property
    def box(self) -> tuple[Points, Points]:
        """The centre and the size."""
        low, high = self.points.min(0), self.points.max(0)
        return (low + high) / 2, np.maximum(high - low, 0.05)

    def ends(self) -> Points:
        """Where each stroke starts and stops within the box, by which shapes are compared."""
        stops, (centre, size) = np.cumsum(self.lengths), self.box
        ends = self.points[np.concatenate([stops - self.lengths, stops - 1])]
        scaled: Points = (ends - centre) / np.maximum(size, size.max() / 3)
        return scaled


class _Part(NamedTuple):
    skeleton: Skeleton
    centre: Points
    size: Points
    crossings: Points
    """How many strokes a line crosses on average, going across and going down."""

    @classmethod
    def of(cls, skeleton: Skeleton) -> _Part:
        steps, (centre, size) = np.abs(np.diff(skeleton.points, axis=0)), skeleton.box
        steps[np.cumsum(skeleton.lengths[:-1], dtype=int) - 1] = 0
        return cls(skeleton, centre, size, (steps.sum(0) / size)[::-1])

    def misfit(self, room: _Part) -> float:
        if ((self.crossings - 1) * _LEAST_PITCH > room.size).any():
            return np.inf
        busier = np.abs(np.log((self.crossings + 1) / (room.crossings + 1)))
        return float((busier + np.log(room.size / self.size).clip(min=0)).sum())

    def moved_into(self, room: _Part) -> Skeleton:
        scale = np.minimum(room.size / self.size, _MOST_STRETCH)
        points = (self.skeleton.points - self.centre) * scale + room.centre
        return Skeleton(points, self.skeleton.lengths)


class _Layout(NamedTuple):
    tree: Node
    parts: tuple[_Part, ...]


def read_medians(folders: Iterable[Path]) -> dict[str, Skeleton]:
    """Each character's centre lines, from the first copy of the data under any of the folders."""
    places = (place for folder in folders for place in (folder, *folder.rglob(MEDIANS)))
    place = next((place for place in places if place.name == MEDIANS), None)
    return {
        file.stem: Skeleton.of(
            [
                (np.array(stroke) * (1, -1) + (0, 900)) / 1024
                for stroke in json.loads(file.read_bytes())["medians"]
            ]
        )
        for file in sorted(place.glob("?.json") if place else ())
    }


class Skeletons:
    def __init__(self, medians: Mapping[str, Skeleton], rows: Mapping[str, Row]) -> None:
        self._rows = rows
        self._alone = {Node(char): skeleton for char, skeleton in medians.items() if char in rows}
        self._layouts: dict[str, list[_Layout]] = defaultdict(list)
        self._hosts: dict[tuple[str, int, Node], list[_Layout]] = defaultdict(list)
        """The layouts that have a component as one operand of an operator."""
        self._common = [node.head for node in self._alone]
        for node, skeleton in list(self._alone.items()):
            self._learn(node, skeleton)
        self.twins = self._find_twins()
        """For a component, those that have one stroke more or less."""

    def write(self, tree: Node, random: np.random.Generator, depth: int = 0) -> Skeleton | None:
        """None if some part of the tree is unknown, or no layout has room for it."""
        if tree in self._alone:
            return self._alone[tree]
        if tree.children:
            return self._arrange(tree, random, depth)
        spelling = next(self._spellings(tree), None)
        return self._arrange(spelling, random, depth) if spelling else None

    def any_common(self, random: np.random.Generator) -> Node:
        return Node(_any(self._common, random))

    def any_simple(self, random: np.random.Generator) -> Skeleton:
        """The simplest of several common characters."""
        some = (self._alone[self.any_common(random)] for _ in range(12))
        return min(some, key=lambda skeleton: len(skeleton.lengths))

    def swap(self, part: Node, random: np.random.Generator) -> Node:
        """A common character's structure, with `part` in place of its busiest operand."""
        operators = [operator for operator, layouts in self._layouts.items() if layouts]
        shares = np.array([len(self._layouts[operator]) ** 0.7 for operator in operators])
        operator = operators[random.choice(len(operators), p=shares / shares.sum())]
        tree = _any(self._layouts[operator], random).tree
        uses = [len(self._hosts[operator, side, node]) for side, node in enumerate(tree.children)]
        side = 1 if operator in _AROUND else uses.index(min(uses))
        return _with_child(tree, side, part)

    def alter(
        self, tree: Node, rivals: Rivals, random: np.random.Generator, depth: int = 3
    ) -> Node | None:
        """The tree with one of its components, at any depth, replaced by a rival of that one."""
        spelling = tree if tree.children else next(self._spellings(tree), None)
        if spelling and depth and (tree not in rivals or random.random() < _DEEPER):
            for side in random.permutation(len(spelling.children)):
                if changed := self.alter(spelling.children[side], rivals, random, depth - 1):
                    return _with_child(spelling, side, changed)
        return _any(rivals[tree], random) if tree in rivals else None

    def _arrange(self, tree: Node, random: np.random.Generator, depth: int) -> Skeleton | None:
        if depth > _DEEPEST:
            return None
        places = [(tree.token, side, node) for side, node in enumerate(tree.children)]
        hosts = [self._hosts.get(place, []) for place in places]
        pools = [pool for pool in (hosts[:1] if tree.token in _AROUND else hosts) if pool]
        if tree.token in _IN_LINE and sum(map(len, pools)) < 8 and self._layouts[tree.token]:
            pools.append(self._layouts[tree.token])
        if not pools:
            return None
        parts = []
        for side, (node, pool) in enumerate(zip(tree.children, hosts, strict=True)):
            if pool:
                parts.append(_any(pool, random).parts[side])
            elif skeleton := self.write(node, random, depth + 1):
                parts.append(_Part.of(skeleton))
            else:
                return None

        def changed(layout: _Layout) -> list[int]:
            return [n for n, node in enumerate(tree.children) if node != layout.tree.children[n]]

        offered = [_any(pools[n % len(pools)], random) for n in range(6)]
        misfits = [sum(parts[n].misfit(one.parts[n]) for n in changed(one)) for one in offered]
        if min(misfits) > _WORST_FIT:
            return None
        layout = offered[misfits.index(min(misfits))]
        placed = [part.skeleton for part in layout.parts]
        for side in changed(layout):
            placed[side] = parts[side].moved_into(layout.parts[side])
        return Skeleton(
            np.concatenate([s.points for s in placed]), tuple(n for s in placed for n in s.lengths)
        )

    def _spellings(self, node: Node) -> Iterator[Node]:
        row = self._rows.get(node.token)
        trees = [s.tree for s in row.sequences if row.is_default(s)] if row else [node]
        return (tree for tree in trees if tree.token in _IN_LINE or tree.token in _AROUND)

    def _learn(self, node: Node, skeleton: Skeleton) -> None:
        for tree in self._spellings(node):
            if not (pieces := self._cut(tree, skeleton)):
                continue
            layout = _Layout(tree, tuple(map(_Part.of, pieces)))
            self._layouts[tree.token].append(layout)
            for side, (child, piece) in enumerate(zip(tree.children, pieces, strict=True)):
                self._hosts[tree.token, side, child].append(layout)
                if child not in self._alone:
                    self._alone[child] = piece
                    self._learn(child, piece)
            return

    def _cut(self, tree: Node, skeleton: Skeleton) -> list[Skeleton] | None:
        """By stroke order, if each operand that is already known then looks like itself."""
        guides, strokes = [self._alone.get(node) for node in tree.children], skeleton.strokes
        spare = len(strokes) - sum(len(guide.lengths) for guide in guides if guide)
        if spare < 0 or guides.count(None) != (spare > 0):
            return None
        counts = [len(guide.lengths) if guide else spare for guide in guides]
        orders = [strokes]
        if tree.token in _AROUND:  # 辶 is written after what it holds, and 囗 is closed last.
            outer, inner = counts
            orders.append(strokes[inner:] + strokes[:inner])
            orders.append(strokes[: outer - 1] + strokes[-1:] + strokes[outer - 1 : -1])
        for order in orders:
            pieces = [Skeleton.of(order[a:b]) for a, b in pairwise((0, *accumulate(counts)))]
            if all(
                _distance(guide.ends(), piece.ends()) < _SAME_COMPONENT
                for guide, piece in zip(guides, pieces, strict=True)
                if guide
            ) and _in_order(tree.token, pieces):
                return pieces
        return None

    def _find_twins(self) -> dict[Node, list[Node]]:
        pairs = [*self._twins_by_shape()]
        for char, row in self._rows.items():
            tree = row.primary[0].tree
            if ARITY.get(tree.token) == 2 and tree.token != "⿰":
                pairs += [
                    (Node(char), rest)
                    for rest, stroke in (tree.children, tree.children[::-1])
                    if stroke in _SINGLE_STROKES and rest in self._alone
                    if Node(char) in self._alone or tree.token != "⿻"
                ]
        twins = defaultdict(list)
        for more, less in dict.fromkeys(pairs):
            twins[more].append(less)
            twins[less].append(more)
        return dict(twins)

    def _twins_by_shape(self) -> Iterator[tuple[Node, Node]]:
        by_count = defaultdict(list)
        for node in map(Node, self._common):
            by_count[len(self._alone[node].lengths)].append(node)
        for count in range(2, _MOST_TWIN_STROKES):
            if not (fewer := by_count[count]):
                continue
            shapes = np.stack([self._alone[node].ends() for node in fewer])
            for node in by_count[count + 1]:
                if next(self._spellings(node), node).token == "⿰":
                    continue
                strokes = self._alone[node].strokes
                for n in range(count + 1):
                    apart = _distance(shapes, Skeleton.of(strokes[:n] + strokes[n + 1 :]).ends())
                    if apart.min() < _SAME_SHAPE:
                        yield node, fewer[apart.argmin()]


def _distance(first: Points, second: Points) -> Points:
    distance: Points = np.sqrt(np.square(first - second).sum(-1)).mean(-1)
    return distance


def _in_order(operator: str, pieces: Sequence[Skeleton]) -> bool:
    axis = int(operator in "⿱⿳")
    centres = [piece.box[0][axis] for piece in pieces]
    return operator in _AROUND or centres == sorted(centres)


def _with_child(tree: Node, side: int, child: Node) -> Node:
    return tree._replace(children=(*tree.children[:side], child, *tree.children[side + 1 :]))


def _any(items: Sequence[T], random: np.random.Generator) -> T:
    return items[int(random.integers(len(items)))]
