import json
import random

import pytest
from scorch import scores as scorch
from support.commands import DATA
from support.marks import unmark

from decontext import Chain, Mention, Resolution, Token
from decontext.corpora.document import Document, Query
from decontext.scoring import chains
from decontext.scoring.arcs import arcs
from decontext.scoring.chains import Counts
from decontext.scoring.coreference import coreference_figures
from decontext.scoring.queries import query_figures

REFERENCE = DATA.parent / "cases/scorer.json"
METRICS = {"muc": chains.muc, "bcub": chains.b_cubed, "ceafe": chains.ceaf_e}


def figures(name, key, response):
    if name == "blanc":
        return chains.blanc([(key, response)])
    counts = METRICS[name](key, response)
    return counts.recall, counts.precision, counts.f1


def resolution(clusters, tokens=None):
    return Resolution(tuple(Chain(tuple(Mention(*span) for span in chain)) for chain in clusters), tokens)


def labelled(marked, **fields):
    text, clusters = unmark(marked)
    return Document(text, tuple(tuple(map(tuple, chain)) for chain in clusters), **fields)


@pytest.mark.skipif(not REFERENCE.exists(), reason="needs the reference scorer's cases in ../shared/cases")
def test_the_reference_scorers_cases():
    cases = json.loads(REFERENCE.read_text())
    assert len(cases) == 36
    for case in cases:
        key, response = (
            chains.without_repeats([list(map(tuple, c)) for c in case[side]]) for side in ("key", "response")
        )
        for name in case["expected"].keys() - {"ceafm"}:
            expected = [case["expected"][name][part] for part in ("recall", "precision", "f1")]
            assert figures(name, key, response) == pytest.approx(expected, abs=1e-4), (case["name"], name)


@pytest.mark.parametrize("seed", range(40))
def test_an_independent_scorer_agrees(seed):
    generator = random.Random(seed)

    def partition():
        homes = {mention: generator.randrange(5) for mention in generator.sample(range(25), 18)}
        return [{mention for mention in homes if homes[mention] == home} for home in set(homes.values())]

    key, response = partition(), partition()
    theirs = {"muc": scorch.muc, "bcub": scorch.b_cubed, "ceafe": scorch.ceaf_e, "blanc": scorch.blanc}
    for name, metric in theirs.items():
        assert figures(name, key, response) == pytest.approx(metric(key, response)), name


def test_lea_on_the_example_of_its_paper():
    counts = chains.lea(["abc", "defg"], ["ab", "cd", "fghi"])
    assert counts.recall == pytest.approx((3 * 1 / 3 + 4 * 1 / 6) / 7)
    assert counts.precision == pytest.approx((2 * 1 + 0 + 4 * 1 / 6) / 8)
    assert chains.lea(["a", "b", "c"], ["a", "bc"]) == Counts(1, 3, 1, 3)


def test_arcs_counts_each_outcome():
    a, b, right, wrong, missed, invented, first, second = ((number, number + 1) for number in range(8))
    key = [[a, right, wrong, missed], [first, second]]
    response = [[a, right, first], [b, wrong, invented, second]]
    assert arcs(key, response, {a, b}.__contains__) == Counts(found=1, wanted=3, right=1, given=3)


def test_what_a_corpus_does_not_label_costs_nothing():
    _, found = unmark("{1 Pumps} {3 leak}. {2 I} fix {1 them}, {2 I} hate {3 that}.")
    response = resolution(found, (Token(6, 10, "VBP"),))
    for kinds, perfect in (({"first_and_second_person", "verbs"}, True), ({"verbs"}, False), (set(), False)):
        document = labelled("{1 Pumps} leak. I fix {1 them}, I hate {2 that}.", unlabelled=frozenset(kinds))
        assert (set(coreference_figures([(document, response)]).values()) == {100}) is perfect


def test_gap_matches_names_by_head_and_splits_by_gender():
    def row(marked, meant):
        text, clusters = unmark(marked)
        names = tuple(((text.index(name), text.index(name) + 3), name == meant) for name in ("Ann", "Kim"))
        return Document(text, None, query=Query(tuple(clusters[0][-1]), names)), resolution(clusters)

    rows = [
        row("{1 Coach Ann of Leeds} met Kim. {1 She} won.", "Ann"),
        row("{1 Ann's coach} met Kim. {1 She} won.", "Ann"),
        row("Ann met {1 Kim}. {1 He} won.", "Kim"),
    ]
    expected = {"gap_f1": 80, "gap_masculine_f1": 100, "gap_feminine_f1": 200 / 3, "gap_bias": 200 / 3}
    assert query_figures(rows) == pytest.approx(expected)
