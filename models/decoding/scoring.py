"""How likely the IDS decoder finds the dictionary's paths for a character, without searching."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from crosscheck import Dictionary
from crosscheck.dictionary.rows import Row, parse_row
from models.decoding.targets import accepted
from models.decoding.vocabulary import Numbers, Vocabulary
from models.decoding.walk import Hypothesis

_MOST_PATHS = 8


class Scoring:
    """Follows given paths. One that falls under `floor` is left there, with the score that it had."""

    def __init__(self, vocabulary: Vocabulary, paths: Sequence[Numbers], floor: float) -> None:
        self._vocabulary, self._least = vocabulary, math.log(floor)
        self._scores = dict.fromkeys(paths, 0.0)
        self._open, self._depth = list(paths), 0

    @property
    def prefixes(self) -> list[Numbers]:
        return [path[: self._depth] for path in self._open]

    @property
    def found(self) -> list[Hypothesis]:
        """Best first."""
        ranked = sorted(self._scores.items(), key=lambda pair: -pair[1])
        return [Hypothesis(self._vocabulary.decode(path), score) for path, score in ranked]

    def advance(self, following: NDArray[np.float32]) -> None:
        for path, gains in zip(self._open, following, strict=True):
            self._scores[path] += max(float(gains[path[self._depth]]), 2 * self._least)
        self._depth += 1
        self._open = [
            path
            for path in self._open
            if len(path) > self._depth and self._scores[path] >= self._least
        ]


class Spellings:
    """For each character, the sequences that training would accept."""

    def __init__(self, dictionary: Dictionary, vocabulary: Vocabulary, longest: int) -> None:
        self._rows, self._vocabulary = _Rows(dictionary.graph.lines), vocabulary
        self._longest = longest
        self.of = lru_cache(5000)(self._of)

    def _of(self, char: str) -> list[Numbers]:
        if char not in self._rows:
            return []
        known = self._vocabulary.numbers
        return [
            self._vocabulary.encode(path)
            for path in accepted(self._rows[char], self._rows, known.__contains__)
            if len(path) <= self._longest and all(token in known for token in path)
        ][:_MOST_PATHS]


def log_mass(paths: Sequence[Hypothesis]) -> float | None:
    if not paths:
        return None
    best = paths[0].log_probability
    return min(best + math.log(sum(math.exp(path.log_probability - best) for path in paths)), 0.0)


class _Rows(Mapping[str, Row]):
    """Parsed when they are asked for."""

    def __init__(self, lines: Mapping[str, str]) -> None:
        self._lines, self._parse = lines, lru_cache(5000)(parse_row)

    def __getitem__(self, char: str) -> Row:
        return self._parse(self._lines[char])

    def __contains__(self, char: object) -> bool:
        return char in self._lines

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)

    def __len__(self) -> int:
        return len(self._lines)
