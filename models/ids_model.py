"""The IDS model: from ink to at most five structures, by the model card's decoding."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import exp, log

import torch

from crosscheck import Dictionary
from crosscheck.ids.notation import Node, parse
from crosscheck.messages import Message
from crosscheck.verdicts.reading import CharCandidate, IdsCandidate
from models.checkpoint import IdsCheckpoint
from models.decoding.beam import Beam
from models.decoding.policy import OutputPolicy
from models.decoding.scoring import Scoring, Spellings, log_mass
from models.decoding.swapping import Proposing
from models.decoding.walk import Hypothesis, Look, Walker, walk
from models.device import fast_precision, find_device, freeze
from models.folder import WeightsError, WeightsFolder
from models.images.inputs import Ink, in_groups, positions, stack
from models.networks.eight_bit import EightBitDecoder
from models.networks.ids_network import DecoderState, IdsNetwork

_CANDIDATES = 5
_BEAM, _WIDE_BEAM = 5, 12
_SETTLED = 0.99
"""Candidates that hold this much of the probability leave little for a wider beam to find."""
_NEGLIGIBLE = 1e-4
"""A hypothesis with less than this share of the best one's probability is not worth finishing."""
_HOPELESS = 1e-6
"""A character's path is not followed once it has less probability."""
_SURE = 0.9
"""A glyph in doubt whose first candidate has less is read by every network."""
_LONGEST_REST = 48
_CLEAR_SCORE, _CLEAR_MARGIN, _CLEAR_MASS = 0.9, 0.1, 0.9
"""With this cosine, lead and share of the decoder's probability, a character needs no beam search."""

Chars = tuple[CharCandidate, ...]
Found = tuple[tuple[IdsCandidate, ...], Chars]


class IdsModel:
    """Unless `exhaustive`, it spends work only on glyphs that need it.

    The first network confirms what is clear, the largest searches for the rest, and they all read
    what that one is unsure of. A list that is settled is left short.
    """

    def __init__(
        self, weights: WeightsFolder, device: str, dictionary: Dictionary, exhaustive: bool = False
    ) -> None:
        self._exhaustive, self._dictionary = exhaustive, dictionary
        self._device = find_device(device)
        checkpoints = [IdsCheckpoint.load(path) for path in weights.ids]
        self._vocabulary = checkpoints[0].vocabulary
        if any(
            checkpoint.vocabulary.tokens != self._vocabulary.tokens for checkpoint in checkpoints
        ):
            raise WeightsError(
                Message(
                    "the IDS checkpoints in {folder} have different vocabularies",
                    folder=weights.path,
                )
            )
        self._first = checkpoints[0].network
        self._networks = sorted((each.network for each in checkpoints), key=lambda n: -n.size)
        self._decoders = {
            network: EightBitDecoder(network) if self._device.type == "cpu" else network
            for network in self._networks
        }
        for network in self._networks:
            freeze(network, self._device)
        counts = dict(zip(self._vocabulary.tokens, self._vocabulary.counts, strict=True))
        self._policy = OutputPolicy(dictionary, counts)
        longest = min(network.architecture.max_length for network in self._networks)
        self._spellings = Spellings(dictionary, self._vocabulary, longest)

    def read(self, inks: Sequence[Ink]) -> list[tuple[IdsCandidate, ...]]:
        return [found for found, _ in self.read_beside(inks, [()] * len(inks))]

    @torch.inference_mode()
    def read_beside(self, inks: Sequence[Ink], offered: Sequence[Chars]) -> list[Found]:
        """Also score the paths of the characters that the Unicode model has `offered` for each.

        The structures are the image's alone. Paths that hold nearly all of the probability are what
        a search would find, so none is made.
        """
        found: dict[int, Found] = {}
        backed: dict[int, bool] = {}
        # A step of decoding takes nearly as long for a few glyphs as for many, so they are gathered.
        for group in in_groups([n for n, chars in enumerate(offered) if _is_clear(chars)]):
            each = self._first_paths([inks[n] for n in group], [offered[n][0] for n in group])
            for n, paths in zip(group, each, strict=True):
                first = _with_mass(offered[n][0], paths)
                backed[n] = _is_backed(first)
                if _is_backed(first, _CLEAR_MASS):
                    structures = tuple(self._policy.apply(paths)[:_CANDIDATES])
                    found[n] = structures, (first, *offered[n][1:])
        for group in in_groups([n for n in range(len(inks)) if n not in found]):
            searched = self._searched(
                [inks[n] for n in group], [offered[n] for n in group], list(map(backed.get, group))
            )
            found |= zip(group, searched, strict=True)
        return [found[n] for n in range(len(inks))]

    @torch.inference_mode()
    def alternatives(
        self, ink: Ink, tree: Node, place: int, rivals: Sequence[Node] = ()
    ) -> list[Node]:
        """For the node that is `place` in writing order, best first. `rivals` are ranked with them."""
        head, _, tail = tree.split(place)
        before, after = self._encode(head), self._encode(tail)
        if before is None or after is None or len(before + after) > _LONGEST_REST:
            return []
        looks, proposing = (
            [self._look(self._networks[0], [ink])],
            Proposing(self._vocabulary, before),
        )
        self._walk(looks, [(0, proposing)])
        spell = self._vocabulary.decode
        parts = {part: parse("".join(spell(part))) for part in proposing.found}
        parts |= {part: rival for rival in rivals if (part := self._encode(rival.tokens()))}
        # The likeliest start is not the likeliest whole, so each part is scored in its IDS.
        wholes = {before + part + after: node for part, node in parts.items()}
        scoring = Scoring(self._vocabulary, list(wholes), sys.float_info.min)
        self._walk(looks, [(0, scoring)])
        ranked = (wholes[self._vocabulary.encode(whole.tokens)] for whole in scoring.found)
        return list(map(self._policy.respell, ranked))

    def _encode(self, tokens: Sequence[str], depth: int = 6) -> tuple[int, ...] | None:
        """A character that is no token is spelled out. None if that cannot be done."""
        found: tuple[int, ...] = ()
        for token in tokens:
            if (number := self._vocabulary.numbers.get(token)) is not None:
                found += (number,)
                continue
            sequence = depth and self._dictionary.sequence(token)
            if not (parts := sequence and self._encode(parse(sequence).tokens(), depth - 1)):
                return None
            found += parts
        return found

    def _first_paths(
        self, inks: Sequence[Ink], chars: Sequence[CharCandidate]
    ) -> list[list[Hypothesis]]:
        scorings = [self._scoring(char, _NEGLIGIBLE) for char in chars]
        self._walk([self._look(self._first, inks)], list(enumerate(scorings)))
        return [
            [path for path in scoring.found if path.log_probability >= log(_NEGLIGIBLE)]
            for scoring in scorings
        ]

    def _searched(
        self, inks: Sequence[Ink], offered: Sequence[Chars], backed: Sequence[bool | None]
    ) -> list[Found]:
        """`backed` is whether the first network backs a glyph's clear character, if it has one."""
        networks = self._networks if self._exhaustive else self._networks[:1]
        looks = [self._look(network, inks) for network in networks]
        found = self._search(looks, dict(enumerate(offered)), _BEAM)
        # Where two networks are of one mind about a clear character, more work seldom moves it.
        doubtful = {
            n: beam
            for n, (beam, chars) in found.items()
            if backed[n] is None or backed[n] != _is_backed(chars[0])
        }
        unsure = [n for n, beam in doubtful.items() if _mass(beam[:1]) < _SURE]
        short = [n for n, beam in doubtful.items() if n not in unsure and self._is_short(beam)]
        wider = self._search(looks, dict.fromkeys(short, ()), _WIDE_BEAM)
        found |= {n: (beam, found[n][1]) for n, (beam, _) in wider.items()}
        if unsure:
            again = list(self._look_again([inks[n] for n in unsure]))
            second = self._search(again, dict(enumerate(offered[n] for n in unsure)), _WIDE_BEAM)
            found |= {unsure[place]: both for place, both in second.items()}
        return list(found.values())

    def _search(
        self, looks: Sequence[Look], offered: Mapping[int, Chars], width: int
    ) -> dict[int, Found]:
        floor = 0.0 if self._exhaustive else _NEGLIGIBLE
        beams = {n: Beam(self._vocabulary, width, floor) for n in offered}
        scorings = {
            (n, char): self._scoring(char, _HOPELESS)
            for n, chars in offered.items()
            for char in (chars[:1] if _is_clear(chars) else chars)
        }
        self._walk(looks, [*beams.items(), *((n, each) for (n, _), each in scorings.items())])
        paths = {asked: scoring.found for asked, scoring in scorings.items()}
        return {
            n: (
                tuple(self._policy.apply(beam.found)[:_CANDIDATES]),
                tuple(_with_mass(char, paths.get((n, char), ())) for char in offered[n]),
            )
            for n, beam in beams.items()
        }

    def _scoring(self, char: CharCandidate, floor: float) -> Scoring:
        return Scoring(self._vocabulary, self._spellings.of(char.char), floor)

    def _walk(self, looks: Sequence[Look], walkers: Sequence[tuple[int, Walker]]) -> None:
        with fast_precision(self._device):
            walk(looks, self._vocabulary, walkers)

    def _look(self, network: IdsNetwork, inks: Sequence[Ink]) -> Look:
        with fast_precision(self._device):
            state = network.encode(stack(inks, network.architecture, self._device))
        return self._decoders[network], state

    def _look_again(self, inks: Sequence[Ink]) -> Iterator[Look]:
        for turn, network in enumerate(self._networks):
            moved = positions(stack(inks, network.architecture, self._device), network.architecture)
            with fast_precision(self._device):
                states = list(map(network.encode, moved[turn % len(moved) :: len(self._networks)]))
            yield self._decoders[network], DecoderState.stacked(states)

    def _is_short(self, candidates: Sequence[IdsCandidate]) -> bool:
        return len(candidates) < _CANDIDATES and (self._exhaustive or _mass(candidates) < _SETTLED)


def _is_clear(chars: Chars) -> bool:
    first, second, *_ = (*(char.score for char in chars), 0.0, 0.0)
    return first >= _CLEAR_SCORE and first - second >= _CLEAR_MARGIN


def _is_backed(char: CharCandidate, share: float = 0.5) -> bool:
    return char.log_mass is not None and char.log_mass >= log(share)


def _with_mass(char: CharCandidate, paths: Sequence[Hypothesis]) -> CharCandidate:
    return char if (mass := log_mass(paths)) is None else replace(char, log_mass=round(mass, 5))


def _mass(candidates: Sequence[IdsCandidate]) -> float:
    return sum(exp(candidate.canonical_log_mass) for candidate in candidates)
