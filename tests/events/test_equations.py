"""Each equation of Lu and Ng (2021), against values worked out by hand or in plain loops."""

from dataclasses import replace

import pytest
import torch
from torch.nn.functional import gelu, logsigmoid

from decontext.networks.inputs.windows import cut_windows, split_pieces
from decontext.networks.layers import MASKED, bucket, with_dummy
from decontext.networks.settings import EncoderSettings, RankerSettings
from decontext.resolvers.event_coref.manifest import EventSettings, Inventory
from decontext.resolvers.event_coref.rankers import UNKNOWN_TYPE, known_types, none_penalty, penalised, subtype_penalty
from decontext.resolvers.event_coref.resolver import EventResolver
from decontext.training.events.examples import Layer, collate_layers
from decontext.training.events.losses import EventLossSettings, layer_loss, link_loss, type_loss
from decontext.training.recipe import SpanTrainingSettings

COSTS = EventLossSettings(
    wrong_link=2, false_new=3, false_anaphor=5, false_mention=7, missed_mention=11, wrong_type=13
)
# Three spans, scored for None and two subtypes. Their best are subtype 1, subtype 2 and None.
TYPE_SCORES = torch.tensor([[[0.0, 4.0, 1.0], [0.5, 1.0, 3.0], [2.0, 0.5, 1.25]]])
EVERY_PAIR = torch.arange(3).expand(1, 3, 3)


@pytest.fixture(scope="module")
def stage(tiny_encoder):
    """Builds an untrained event ranker, and ranks eight random words with it."""

    def build(arguments=None, gold_types=None, **variant):
        torch.manual_seed(0)
        settings = RankerSettings(max_width=2, spans_per_word=2, span_size=8, pair_size=8)
        events = EventSettings(**{"dependency": "none", "entities": "none"} | variant)
        encoder = EncoderSettings(str(tiny_encoder), segment_pieces=32)
        model = EventResolver.untrained(encoder, settings, events, Inventory(("a", "b"), ())).model.eval()
        text = split_pieces("check the pump and then clean the valve", model.tokenizer)
        batch, words, ranker = model.collate(cut_windows(text, 99, 0)), torch.randn(1, 8, 32), model.event_ranker
        compare = None if arguments is None else lambda spans: arguments
        with torch.no_grad():
            return ranker, words, batch, ranker.rank(words, batch, torch.zeros(1, 8, 1), compare, gold_types)

    return build


def by_pair(typed):
    ranking = typed.ranking
    return {(i, int(ranking.candidates[0, i, c])): float(ranking.scores[0, i, c]) for _, i, c in real(ranking.scores)}


def real(scores):
    return (scores > MASKED / 2).nonzero().tolist()


@torch.no_grad()
def test_equations_1_and_5_a_link_adds_both_mention_scores_to_a_pair_score(stage):
    ranker, _, batch, typed = stage()
    kept, fine, scores = typed.ranking.kept, ranker.fine, by_pair(typed)
    assert set(scores) == {(i, j) for i in range(15) for j in range(i)}
    assert (with_dummy(typed.ranking.scores)[..., 0] == 0).all()
    first_layer = torch.cat([*fine.sides.weight.chunk(2), fine.product.weight, torch.eye(8)], dim=1)
    features = ranker.features(kept.spans, torch.arange(16).expand(1, 16, 16), kept.match, batch)
    g, mention = kept.vectors[0], logsigmoid(kept.spans.scores[0])
    for (i, j), score in scores.items():
        hidden = first_layer @ torch.cat([g[i], g[j], g[i] * g[j], features[0, i, j]]) + sum(fine.sides.bias.chunk(2))
        distance = ranker.coarse.distance(bucket(kept.spans.first[0, i] - kept.spans.last[0, j]))
        coarse = ranker.coarse.bilinear(g[i]) @ g[j] / 8**0.5 + 2 * kept.match[0, i, j] + distance
        assert score == pytest.approx(float(mention[i] + mention[j] + coarse + fine.output(gelu(hidden))), abs=1e-4)


@torch.no_grad()
def test_equation_2_a_mention_score_reads_the_span_s_ends_inside_and_width(stage):
    ranker, words, _, typed = stage()
    terms = ranker.mentions.terms(ranker.mentions.hidden(words[0]))
    for _, first, extra in real(typed.ranking.kept.mention_scores):
        last = first + extra
        ends = terms[first, 0] + terms[last, 1] + terms[first, 3:67] @ terms[last, 67:] / 8
        expected = ends + terms[first : last + 1, 2].sum() / 4 + ranker.mentions.width[extra]
        assert float(typed.ranking.kept.mention_scores[0, first, extra]) == pytest.approx(float(expected), abs=1e-4)


@torch.no_grad()
def test_equations_3_and_4_subtypes_come_from_one_hidden_layer(stage):
    ranker, _, _, typed = stage()
    hidden, output = ranker.types[0], ranker.types[-1]
    for vector, scores in zip(typed.ranking.kept.vectors[0], typed.type_scores[0], strict=True):
        torch.testing.assert_close(scores, output.weight @ gelu(hidden.weight @ vector + hidden.bias) + output.bias)


def test_equation_6_weights_the_two_tasks(stage):
    typed = stage()[3]
    labels = collate_layers([Layer([(0, 0, 1, 1), (5, 5, 1, 1)], typed=True, linked=True)], torch.zeros(1, 8, 2))
    spans, ranking = typed.ranking.kept.spans, typed.ranking
    gold = (spans.first == spans.last) & ((spans.first == 0) | (spans.first == 5)) & spans.mask
    links = link_loss(ranking.scores, gold[..., None] & gold[0][ranking.candidates], COSTS)
    types = type_loss(typed.type_scores[spans.mask], gold[spans.mask].long(), COSTS)
    alone = SpanTrainingSettings(mention_weight=0, coarse_weight=0)
    total = layer_loss(typed, labels, replace(COSTS, link_weight=5, type_weight=10), alone)
    assert min(links, types) > 0
    torch.testing.assert_close(total, 5 * links + 10 * types)


@pytest.mark.parametrize(
    ("scores", "gold", "expected"),
    [
        ([0.5, -3.0, MASKED], [False, False, False], 5 * 1.5),  # a false anaphor
        ([-1.0, -9.0, MASKED], [True, False, False], 3 * 2.0),  # a false new
        ([2.0, 4.0, 3.5], [True, False, True], 2 * 1.5),  # a wrong link, against the better right one
        ([-0.5, 0.5, MASKED], [True, False, False], max(3 * 1.5, 2 * 2.0)),  # only the worst counts
        ([3.0, 1.5, -1.0], [True, False, False], 0),
        ([0.5, MASKED, MASKED], [False, True, False], 5 * 1.5),  # the right one was pruned
    ],
)
def test_equation_7(scores, gold, expected):
    assert float(link_loss(torch.tensor([[scores]]), torch.tensor([[gold]]), COSTS)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("span", "gold", "expected"),
    [(0, 0, 7 * 5 + 7 * 2), (0, 1, 0), (1, 1, 11 * 0.5 + 13 * 3), (2, 0, 7 * 0.25), (2, 2, 11 * 1.75 + 13 * 0.25)],
)
def test_equation_8(span, gold, expected):
    assert float(type_loss(TYPE_SCORES[:, span], torch.tensor([gold]), COSTS)) == pytest.approx(expected)


def test_equation_9():
    assert subtype_penalty(TYPE_SCORES, EVERY_PAIR)[0].tolist() == [[0, 2, 1.5], [2, 0, 0.75], [1.5, 0.75, 0]]


def test_equation_10():
    assert none_penalty(TYPE_SCORES).tolist() == [[0, 0, 0.75]]


def test_equation_11():
    scores = torch.tensor([[[MASKED] * 3, [5, MASKED, MASKED], [5, 1, MASKED]]])
    result = penalised(scores, EVERY_PAIR, TYPE_SCORES, EventSettings(subtype_penalty=2, none_penalty=4))
    assert result[0].tolist() == [[MASKED] * 3, [5 - 4, MASKED, MASKED], [5 - 3 - 3, 1 - 1.5 - 3, MASKED]]


def test_an_unknown_subtype_is_the_best_other_than_none():
    assert known_types(torch.tensor([[2, 0, UNKNOWN_TYPE]]), TYPE_SCORES).tolist() == [[2, 0, 2]]


def test_gold_subtypes_serve_the_hard_constraint_and_the_gold_feature_alone(stage):
    gold = torch.zeros(1, 8, 2, dtype=torch.long)
    gold[0, [0, 2, 5], 0] = torch.tensor([1, 2, 1])
    typed = stage(gold_types=gold, dependency="hard-constraint")[3]
    types = gold.flatten()[typed.ranking.kept.spans.index[0]]
    assert set(by_pair(typed)) == {(i, j) for i in range(15) for j in range(i) if types[i] == types[j]}
    for dependency, reads_gold in (("gold-feature", True), ("predicted-feature", False)):
        told, untold = (by_pair(stage(gold_types=given, dependency=dependency)[3]) for given in (gold, None))
        assert (told != untold) == reads_gold


def test_clashing_arguments_bar_a_link_or_change_its_score(stage):
    agreeing = torch.zeros(1, 16, 16, 2, dtype=torch.bool)
    clashing = agreeing.clone()
    clashing[0, 9, 4] = True
    for use in ("constraint", "features"):
        before, after = (by_pair(stage(given, entities="joint", entity_use=use)[3]) for given in (agreeing, clashing))
        assert [pair for pair in before if after.get(pair) != pytest.approx(before[pair], abs=1e-5)] == [(9, 4)]
        assert ((9, 4) in after) == (use == "features")
