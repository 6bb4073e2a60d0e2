import math
from itertools import product

import pytest
import torch

from crosscheck import IdsError
from crosscheck.ids.notation import parse
from models.decoding.beam import Beam
from models.decoding.policy import OutputPolicy
from models.decoding.scoring import Scoring
from models.decoding.vocabulary import BOS, SPECIALS, Vocabulary
from models.decoding.walk import Hypothesis, walk
from models.networks.architecture import CARD, Architecture
from models.networks.ids_network import DecoderState, IdsNetwork
from models.training.marginal import Answers, marginal_loss

TOKENS = (*SPECIALS, "⿰", "⿲", "⿾", "日", "月")
VOCABULARY = Vocabulary(TOKENS, (1,) * len(TOKENS))
LENGTH = 5
TINY = Architecture(
    size=16,
    box=14,
    stages=((8, 1),),
    width=16,
    layers=2,
    heads=2,
    feedforward=16,
    max_length=LENGTH,
)


def tiny(seed):
    torch.manual_seed(seed)
    network = IdsNetwork(TINY, len(VOCABULARY)).eval()
    network.token_embedding.data *= 8  # Sharp enough for the order to matter.
    return network


def beam_search(networks, states, width, floor=0.0, vocabulary=VOCABULARY):
    beams = [Beam(vocabulary, width, floor) for _ in range(states[0].images)]
    walk(list(zip(networks, states, strict=True)), vocabulary, list(enumerate(beams)))
    return [beam.found for beam in beams]


def whole_trees():
    for tokens in (t for n in range(1, LENGTH + 1) for t in product(TOKENS[3:], repeat=n)):
        try:
            parse("".join(tokens))
        except IdsError:
            continue
        yield tokens


def brute_force(networks, pixels):
    """Every tree's probability, with no cache and with the grammar taken from the list of trees."""
    trees = list(whole_trees())
    scores = {}
    for tokens in trees:
        numbers = torch.tensor([(BOS, *VOCABULARY.encode(tokens))])
        logits = [
            network.decode(numbers[:, :-1], network.encode(pixels[None]))[0][0]
            for network in networks
        ]
        scores[tokens] = 0.0
        for place, token in enumerate(tokens):
            legal = sorted({tree[place] for tree in trees if tree[:place] == tokens[:place]})
            each = [
                model[place, list(VOCABULARY.encode(legal))].softmax(0)[legal.index(token)]
                for model in logits
            ]
            scores[tokens] += math.log(sum(each) / len(each))
    return scores


@pytest.mark.parametrize("ensemble", [1, 2])
@torch.no_grad()
def test_beam_search_against_brute_force(ensemble):
    networks = [tiny(seed) for seed in range(ensemble)]
    pixels = torch.randn(3, 1, 16, 16)
    states = [network.encode(pixels) for network in networks]
    wide, narrow = (beam_search(networks, states, width) for width in (500, 5))
    for image, everything, five in zip(pixels, wide, narrow, strict=True):
        expected = brute_force(networks, image)
        assert sum(map(math.exp, expected.values())) == pytest.approx(1)
        assert len(everything) == len(expected)  # Short of 500, and not padded.
        assert dict(everything) == pytest.approx(expected, abs=1e-4)
        assert dict(five) == pytest.approx(
            {tokens: expected[tokens] for tokens, _ in five}, abs=1e-4
        )
        assert len(dict(five)) == 5
        assert five == sorted(five, key=lambda hypothesis: -hypothesis.log_probability)


@torch.no_grad()
def test_given_paths_are_scored_beside_a_beam_and_leave_it_as_it_is():
    network, pixels = tiny(0), torch.randn(3, 1, 16, 16)
    state, trees = network.encode(pixels), list(map(VOCABULARY.encode, whole_trees()))
    beam, (scoring, pruned) = (
        Beam(VOCABULARY, 2),
        (Scoring(VOCABULARY, trees, f) for f in (1e-30, 0.01)),
    )
    walk([(network, state)], VOCABULARY, [(2, scoring), (2, beam), (1, pruned)])
    assert dict(scoring.found) == pytest.approx(brute_force([network], pixels[2]), abs=1e-4)
    assert dict(beam.found) == pytest.approx(dict(beam_search([network], [state], 2)[2]), abs=1e-4)

    least, exact = math.log(0.01), brute_force([network], pixels[1])
    assert min(exact.values()) < least < max(exact.values())
    for tokens, score in pruned.found:
        assert max(score, least) == pytest.approx(max(exact[tokens], least), abs=1e-4)


@torch.no_grad()
def test_looks_that_are_decoded_together_average_as_separate_ones_do():
    network = tiny(0)
    looks = [network.encode(torch.randn(3, 1, 16, 16)) for _ in range(4)]
    apart = beam_search([network] * 4, looks, 5)
    together = beam_search([network], [DecoderState.stacked(looks)], 5)
    assert list(map(dict, together)) == [pytest.approx(dict(alone), abs=1e-4) for alone in apart]


@pytest.mark.parametrize("floor", [0.01, 0.2])
@torch.no_grad()
def test_a_floor_drops_only_what_is_far_behind(floor):
    network = tiny(0)
    state = network.encode(torch.randn(3, 1, 16, 16))
    whole, cut = (beam_search([network], [state], 500, f) for f in (0, floor))
    for everything, kept in zip(whole, cut, strict=True):
        likely = {tokens for tokens, score in everything if score > math.log(floor)}
        assert likely <= dict(kept).keys() < dict(everything).keys()
        assert kept[-1].log_probability >= kept[0].log_probability + math.log(floor)
        assert dict(kept) == pytest.approx({t: dict(everything)[t] for t, _ in kept}, abs=1e-4)


@torch.no_grad()
def test_an_image_decodes_alike_alone_and_in_a_batch():
    network, pixels = tiny(3), torch.randn(20, 1, 16, 16) * 3
    together = beam_search([network], [network.encode(pixels)], 5)
    for image, found in zip(pixels, together, strict=True):
        (alone,) = beam_search([network], [network.encode(image[None])], 5)
        assert dict(alone) == pytest.approx(dict(found), abs=1e-4)


@torch.no_grad()
def test_the_marginal_loss_sums_the_accepted_sequences():
    network, pixels = tiny(0), torch.randn(2, 1, 16, 16)
    a, b, c = (VOCABULARY.encode(ids) for ids in ("⿰日月", "⿰⿾日月", "日"))

    def probability(image, tokens):
        logits, _ = network.decode(
            torch.tensor([(BOS, *tokens[:-1])]), network.encode(pixels[image, None])
        )
        return (
            logits[0, :, 3:].softmax(1)[range(len(tokens)), [n - 3 for n in tokens]].prod().item()
        )

    losses = marginal_loss(network, network.encode(pixels), Answers.of([[a, b, c], [b]]))
    expected = [probability(0, a) + probability(0, b) + probability(0, c), probability(1, b)]
    assert (-losses).exp().tolist() == pytest.approx(expected, rel=1e-4)


def apply(dictionary, counts, found):
    hypotheses = [Hypothesis(parse(ids).tokens(), math.log(p)) for ids, p in found.items()]
    return OutputPolicy(dictionary, counts).apply(hypotheses)


def test_equivalent_candidates_merge_by_log_sum_exp(small):
    first, second = apply(small, {}, found={"⿰氵朋": 0.4, "⿰氵胡": 0.3, "⿰沽月": 0.2})
    assert (first.ids, first.equivalent_raw_ids) == ("⿰氵胡", ("⿰氵胡", "⿰沽月"))
    assert first.canonical_log_mass == pytest.approx(math.log(0.5))
    assert first.mean_token_probability == pytest.approx(0.3 ** (1 / 4))
    assert second.ids == "⿰氵朋"


@pytest.mark.parametrize(
    ("raw", "counts", "spelled"),
    [
        ("⿱木⿰木木", {"林": 4}, "⿱木林"),
        ("⿱木⿰木木", {"林": 3}, "⿱木⿰木木"),
        ("⿰木木", {"林": 99}, "⿰木木"),
        ("⿱{士}⿱十一口", {"士": 99}, "⿱{士}⿱十一口"),
    ],
)
def test_a_subtree_is_respelled_when_its_component_is_four_times_as_frequent(
    small, raw, counts, spelled
):
    assert apply(small, counts, found={raw: 1.0})[0].ids == spelled


def test_the_cards_architecture_has_the_cards_size():
    network = IdsNetwork(CARD, 3459)
    assert sum(p.numel() for p in network.parameters()) == 19_665_475
    assert sum(p.numel() for p in network.encoder.parameters()) == 14_315_456
    assert network.encoder(torch.zeros(1, 1, 128, 128)).shape == (1, 768, 8, 32)
