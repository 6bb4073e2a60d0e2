"""The model card's canonical output policy: usual spellings, and one candidate for each structure."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from crosscheck import Dictionary
from crosscheck.dictionary.matcher import Tier
from crosscheck.ids.notation import Node, parse
from crosscheck.verdicts.reading import IdsCandidate
from models.decoding.walk import Hypothesis

_RESPELL_RATIO = 4


class OutputPolicy:
    def __init__(self, dictionary: Dictionary, counts: Mapping[str, int]) -> None:
        self._dictionary, self._counts = dictionary, counts
        self._matcher = dictionary.matcher(Tier.EXACT)

    def apply(self, hypotheses: Sequence[Hypothesis]) -> list[IdsCandidate]:
        """Merge equivalent hypotheses, which come best first, by log-sum-exp."""
        groups: list[tuple[Node, Node, list[Hypothesis]]] = []
        for hypothesis in hypotheses:
            tree = parse("".join(hypothesis.tokens))
            prepared = self._dictionary.prepare(tree)
            for _, other, members in groups:
                if self._equivalent(prepared, other):
                    members.append(hypothesis)
                    break
            else:
                groups.append((tree, prepared, [hypothesis]))
        merged = [self._candidate(tree, members) for tree, _, members in groups]
        return sorted(merged, key=lambda candidate: -candidate.canonical_log_mass)

    def _equivalent(self, a: Node, b: Node) -> bool:
        direction = self._matcher.direction(a)
        if direction and direction == self._matcher.direction(b):
            return self._matcher.same_parts(a, b)  # The common case, which needs no parsing.
        return bool(a.children or b.children) and self._matcher.same(a, b)

    def _candidate(self, tree: Node, members: list[Hypothesis]) -> IdsCandidate:
        tokens, best = members[0]
        mass = best + math.log(sum(math.exp(member.log_probability - best) for member in members))
        return IdsCandidate(
            # The root keeps its structure: the answer for 林 is ⿰木木.
            str(tree._replace(children=tuple(map(self.respell, tree.children)))),
            min(mass, 0.0),
            math.exp(best / (len(tokens) + 1)),  # The card counts <EOS>.
            tuple("".join(member.tokens) for member in members),
        )

    def respell(self, node: Node) -> Node:
        if not node.children or node.mark:
            return node
        if not any(part.mark for part in node.walk()):
            prepared = self._dictionary.prepare(node)
            names = sorted(self._matcher.components(prepared))
            name = max(names, key=lambda char: self._counts.get(char, 0), default="")
            if self._counts.get(name, 0) >= _RESPELL_RATIO * self._dictionary.times_written(
                prepared
            ):
                return Node(name)
        return node._replace(children=tuple(map(self.respell, node.children)))
