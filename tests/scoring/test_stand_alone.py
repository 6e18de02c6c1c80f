import json
from dataclasses import replace

import pytest
from support.commands import invoke, write_jsonl

from decontext import DecontextError, Edit
from decontext.corpora.document import Document, LabelledNeed
from decontext.scoring.stand_alone import Cut, judge_chunks, stand_alone

TEXT = "A pump has a valve. It leaks. Its seal cracked. The part is cheap. Fix it."
PUMP, VALVE, IT, ITS, PART, LAST_IT = (0, 6), (11, 18), (20, 22), (30, 33), (48, 56), (71, 73)
SENTENCES = ((0, 19), (20, 29), (30, 47), (48, 66), (67, 74))
DOCUMENT = Document(
    TEXT,
    ((VALVE, IT, ITS, PART),),
    title="Is my boiler old?",
    title_links=(((3, 12), LAST_IT),),
    sentences=SENTENCES,
    needs=(
        LabelledNeed(1, 0, "pronoun", IT),
        LabelledNeed(2, 0, "pronoun", ITS),
        LabelledNeed(3, 0, "noun_phrase", PART),
    ),
)


def edit(span, antecedent, kind="pronoun", where="text"):
    return Edit(*span, "the thing", kind, *antecedent, 1.0, where)


@pytest.mark.parametrize(
    ("chunk", "expected"),
    [
        (Cut(0, 74), True),
        (Cut(20, 47), False),
        (Cut(20, 47, carried=[SENTENCES[0]]), True),
        (Cut(20, 47, edits=[edit(IT, VALVE)]), True),
        (Cut(20, 47, edits=[edit(ITS, VALVE)]), False),  # it comes too late for "It"
        (Cut(0, 74, edits=[edit(IT, PUMP)]), False),  # a wrong edit
        (Cut(48, 66, edits=[edit(PART, VALVE, "noun_phrase")]), True),
        (Cut(67, 74, carried=[SENTENCES[1]]), False),  # a carried sentence has needs too
        (Cut(67, 74, edits=[edit(LAST_IT, (3, 12), where="context")]), True),
        (Cut(67, 74, edits=[edit(LAST_IT, (3, 12))]), False),
        (Cut(15, 29), False),  # the first sentence's middle is not shown
    ],
)
def test_what_stands_alone(chunk, expected):
    assert [verdict.stands_alone for verdict in judge_chunks(DOCUMENT, [chunk])] == [expected]


def test_overlap_counts_towards_the_index_but_not_as_own_words():
    figures = stand_alone([(DOCUMENT, [Cut(0, 29), Cut(20, 74)])])
    assert (figures.rate, figures.index_size, figures.mean_words) == (100 * 7 / 16, 18 / 16, 8)


def test_a_corpus_without_needs_is_refused():
    with pytest.raises(DecontextError, match="does not label"):
        stand_alone([(replace(DOCUMENT, needs=None), [Cut(0, 74)])])


def test_the_command_scores_chunks_and_pronouns_that_point_at_the_title(toy, tmp_path):
    record = {
        "question": "Is the pump old?",
        "text": "Fix it. This helps. Most do.",
        "sentences": [[0, 7], [8, 19], [20, 28]],
        "clusters": [],
        "title_links": [[[3, 11], [4, 6]]],
        "needs": [{"sentence": 1, "on": 0, "kind": "clause"}, {"sentence": 2, "on": 1, "kind": "implied"}],
    }
    arguments = ["score", write_jsonl(tmp_path / "needs.jsonl", [record]), "--resolver", "toy", "--json"]
    (plain,), (titled,) = (json.loads(invoke(*arguments, *more).stdout) for more in ([], ["--context", "title"]))
    assert (plain["default_edits"], "title_recall" in plain) == (0, False)
    assert (titled["title_recall"], titled["title_pronouns"], titled["default_precision"]) == (100, 1, 100)
    for row in (plain, titled):  # the toy misses the need of "Most do."
        assert (row["stand_alone_1"], row["index_size_1"], row["stand_alone_50"]) == (66.67, 1.67, 100)
