"""The dictionary's answers: what an IDS describes, whether two are the same, and how they differ."""

from __future__ import annotations

import hashlib
import inspect
import lzma
import marshal
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from crosscheck.dictionary import graph, index, rows
from crosscheck.dictionary.alignment import Aligner
from crosscheck.dictionary.graph import Graph
from crosscheck.dictionary.index import Index, compile_index, number_tree
from crosscheck.dictionary.matcher import Matcher, Tier
from crosscheck.dictionary.paths import Branch, Paths
from crosscheck.dictionary.proof import Proof, Prover
from crosscheck.dictionary.rows import DictionaryError, first_tree, split_rows
from crosscheck.files import cache_folder, keep_in_cache
from crosscheck.ids import conventions, notation
from crosscheck.ids.conventions import clean, clean_char
from crosscheck.ids.notation import ARITY, IdsError, Node, parse
from crosscheck.messages import Message, stored

UNKNOWN = "？"
"""Unicode's sign for a component that cannot be written."""
_MAX_BYTES = 50_000_000
_MARKED_CHAR = re.compile(r"\{(?:\?\d?)?([^\x00-\x7f])\}")
_DESCRIBING = (Tier.EXACT, Tier.VARIANT, Tier.CONVENTION)


@dataclass(frozen=True)
class Match:
    """The characters that fit an IDS in the first tier where any does."""

    chars: frozenset[str] = frozenset()
    tier: Tier | None = None

    @property
    def described(self) -> frozenset[str]:
        return self.chars if self.tier in _DESCRIBING else frozenset()


class Dictionary:
    """An IDS dictionary in the format of Yi Bai's ``ids_lv1.txt``.

    `describes`, `lookup` and `equivalent` take malformed IDS to describe nothing;
    `crosscheck.parse` says what is wrong with one.
    """

    def __init__(self, text: str, name: str = "", index: Index | None = None) -> None:
        self.name = name
        self.digest = _digest(text)
        self.graph = Graph(split_rows(text))
        self._index = index or compile_index(self.graph)
        self._matchers = {tier: Matcher(self.graph, self._index, tier) for tier in Tier}

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Dictionary:
        """Read a dictionary file. Its index is compiled once, and kept in the user's cache."""
        path = Path(path)
        try:
            text = _read(path)
            cache = cache_folder() / f"index-{_digest(text + _index_code())[:16]}"
            with suppress(OSError, EOFError, ValueError, TypeError):
                return cls(text, path.name, Index(*marshal.loads(cache.read_bytes())))
            dictionary = cls(text, path.name)
        except DictionaryError as error:
            raise DictionaryError(
                Message("cannot use the dictionary {path}: {cause}", path=path, cause=error.message)
            ) from None
        keep_in_cache(cache, marshal.dumps(tuple(dictionary._index)))
        return dictionary

    def describes(self, ids: str, char: str) -> bool:
        """Whether `ids` is a legal decomposition of `char`."""
        return clean_char(char.strip()) in self.lookup(ids)

    def lookup(self, ids: str) -> set[str]:
        """The characters that `ids` describes."""
        try:
            tree = parse(ids)
        except IdsError:
            return set()
        # The index finds the candidates, and the graph has the last word.
        found = {c for c in self.match(tree).described if self._prove(self.prepare(tree), Node(c))}
        # ⺁ has the shape of 𠂆, and Unicode's tables give it for 厂, so people type it for either.
        return found if found or "⺁" not in ids else self.lookup(ids.replace("⺁", "厂"))

    def equivalent(self, first: str, second: str) -> bool:
        """Whether two IDS describe one character, encoded or not."""
        try:
            a, b = parse(first), parse(second)
        except IdsError:
            return False
        if a.is_character != b.is_character:
            return self.describes(*((second, first) if a.is_character else (first, second)))
        return self.same(a, b)

    # The rest serves gaiji's other packages, and may change between releases.

    def __contains__(self, char: str) -> bool:
        return clean_char(char) in self.graph.lines

    @property
    def version(self) -> str:
        return f"{self.name}@{self.digest[:12]}"

    def matcher(self, tier: Tier) -> Matcher:
        return self._matchers[tier]

    def prepare(self, tree: Node) -> Node:
        """A tree in this dictionary's components, for comparing."""
        return clean(tree if self._has_notation else self._marks_as_characters(tree))

    def match(self, tree: Node) -> Match:
        tree = self.prepare(tree)
        if tree.is_character:
            return Match(frozenset([tree.head]), Tier.EXACT) if tree.head in self else Match()
        if chars := self._matchers[Tier.EXACT].characters(tree):
            return Match(chars, Tier.EXACT)
        # Most trees that fail the first tier fail them all, which the last one shows at once.
        found = Match()
        for tier in (Tier.LOOSE, Tier.CONVENTION, Tier.VARIANT):
            if not (chars := self._matchers[tier].characters(tree)):
                break
            found = Match(chars, tier)
        return found

    def same(self, first: Node, second: Node, tier: Tier = Tier.CONVENTION) -> bool:
        """Trees that describe encoded characters must share one: 高 is never 髙."""
        a, b = self.match(first), self.match(second)
        if a.described and b.described:
            return not a.chars.isdisjoint(b.chars) and max(a.tier or 0, b.tier or 0) <= tier
        first, second = self.prepare(first), self.prepare(second)
        if first.is_character or second.is_character:
            return first == second
        return self._matchers[tier].same(first, second)

    def paths(self, ours: Node, theirs: Node) -> Paths:
        """The graph's paths from two trees: to the expansion that they share, or to where they part."""
        a, b = self.prepare(ours), self.prepare(theirs)
        if proof := self.same(ours, theirs) and self._prove(a, b):
            found = Paths(*proof, meet=True)
        else:
            # 高 and 髙 are the same in the later tiers, and only the first can tell them apart.
            alike = self._matchers[Tier.CONVENTION].same(a, b)
            found = Aligner(
                self._matchers[Tier.EXACT if alike else Tier.CONVENTION], a, b
            ).difference()
        return replace(
            found, ours=_as_given(ours, a, found.ours), theirs=_as_given(theirs, b, found.theirs)
        )

    def _prove(self, ours: Node, theirs: Node) -> Proof | None:
        """In the strictest tier that has a proof."""
        proofs = (
            Prover(self.graph, self._matchers[tier]).prove(ours, theirs) for tier in _DESCRIBING
        )
        return next(filter(None, proofs), None)

    def sequence(self, char: str) -> str:
        """A character's first sequence, or nothing if the dictionary has no row for it."""
        line = self.graph.lines.get(clean_char(char))
        return str(clean(first_tree(line))) if line else ""

    def outline(self, tree: Node) -> str:
        """The tree in default components all the way down, with runs flattened: a key to group by."""

        def parts(node: Node, around: str | None) -> str:
            matcher = self._matchers[Tier.EXACT]
            if node.is_character and (trees := matcher.expansions(node.head)):
                return parts(trees[0], around)
            direction = matcher.direction(node)
            inner = "".join(parts(child, direction) for child in node.children)
            return (
                inner
                if direction and direction == around
                else f"{direction or node.token}({inner})"
            )

        return _digest(parts(self.prepare(tree), None))[:16]

    def times_written(self, tree: Node) -> int:
        """How often the dictionary writes a subtree out in exactly this way; at least once."""
        return self._index.written.get(
            number_tree(tree, lambda key: self._index.numbers.get(key, -1)), 1
        )

    def plain(self, tree: Node) -> Node:
        """Unicode IDS that any tool can read: ``{士}⿱十一`` becomes 士."""
        if tree.is_character:
            return tree
        if tree.token not in ARITY:
            if marked := _MARKED_CHAR.fullmatch(tree.mark):
                return Node(marked[1])
            if named := self.match(tree).described:
                return Node(min(named, key=lambda char: (len(self.graph.lines[char]), char)))
        if not tree.children:
            return Node(UNKNOWN if tree.head[0] == "#" else tree.head)
        return Node(tree.head[0], tuple(map(self.plain, tree.children)))

    @cached_property
    def _has_notation(self) -> bool:
        """Whether the rows use Yi Bai's notation. If not, only an IDS's plain form can match."""
        return any(len(operators) > 1 for operators in self._index.operators.values())

    def _marks_as_characters(self, node: Node) -> Node:
        if marked := _MARKED_CHAR.fullmatch(node.mark):
            return Node(marked[1])
        return node._replace(children=tuple(map(self._marks_as_characters, node.children)))


def _as_given(given: Node, prepared: Node, path: Branch) -> Branch:
    """A path that starts with the tree as it was written, if the dictionary spells it otherwise."""
    return path if given == prepared else Branch(str(given), (path,), opened=True)


def _read(path: Path) -> str:
    try:
        with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as file:
            content: bytes = file.read(_MAX_BYTES + 1)
        if len(content) > _MAX_BYTES:
            raise DictionaryError(Message("it is over {limit} MB", limit=_MAX_BYTES // 10**6))
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DictionaryError(Message("it is not UTF-8")) from None
    except (EOFError, lzma.LZMAError):
        raise DictionaryError(Message("it is truncated or damaged")) from None
    except OSError as error:
        raise DictionaryError(stored(error.strerror or str(error))) from None


def _digest(text: str) -> str:
    """The same for one dictionary whatever its line ends."""
    return hashlib.sha256("\n".join(text.strip().splitlines()).encode()).hexdigest()


def _index_code() -> str:
    """The code that an index comes from, so that no release reads another's cached index."""
    modules = (notation, conventions, rows, graph, index)
    return "".join(map(inspect.getsource, modules))
