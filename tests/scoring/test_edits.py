import json

import pytest
from support import tiny
from support.commands import invoke
from support.marks import unmark

from decontext import Edit
from decontext.corpora.document import Document
from decontext.scoring.edits import EditScores, Verdict, calibration_error, count_resolvable, head_key, judge


@pytest.mark.parametrize(
    ("marked", "same"),
    [
        ("{1 the {1 visa}}", True),
        ("{1 {1 the visa} for India}", True),
        ("{1 {1 Tom}, our mechanic}", True),
        ("{1 {1 Tom}'s}", True),
        ("{1 {1 beers} such as stout}", True),
        ("{1 the visa for {1 India}}", False),
        ("{1 salt and {1 pepper}}", False),
        ("{1 {1 the well}-known pump}", False),
    ],
)
def test_heads(marked, same):
    text, ((first, second),) = unmark(marked)
    assert (head_key(text, first) == head_key(text, second)) is same


def test_verdicts_and_recall():
    text, clusters = unmark("{1 It} is {1 a pump in {2 the shed}}. {1 It}'s old; fix {1 it}. It rains. See {2 it}.")
    chains = tuple(tuple(map(tuple, chain)) for chain in clusters)
    unclear = (len(text) - 3, len(text) - 1)
    document = Document(text, chains, unclear=frozenset({unclear}))

    def edit(at, length, antecedent):
        start, source = text.index(at), text.index(antecedent)
        return Edit(start, start + length, "x", "pronoun", source, source + len(antecedent), 1.0)

    edits = [edit("It's", 4, "a pump"), edit("it.", 2, "the shed"), edit("It rains", 2, "a pump")]
    edits.append(Edit(*unclear, "x", "pronoun", 6, 12, 1.0))
    assert [verdict.right for verdict in judge(document, edits)] == [True, False, False]
    assert count_resolvable(document) == 2


def test_figures():
    scores = EditScores(right=3, edits=4, resolvable=6)
    assert (scores.precision, scores.recall, scores.f1) == (75, 50, 60)
    assert EditScores(0, 0, 0).f1 is None


def test_calibration_error_weighs_each_bin_by_its_edits():
    judged = [(1.0, True), (0.9, True), (0.95, False), (0.25, True)]
    verdicts = [Verdict(True, Edit(0, 1, "x", "pronoun", 0, 1, confidence), right) for confidence, right in judged]
    assert calibration_error(verdicts) == pytest.approx(100 * (3 / 4 * (0.95 - 2 / 3) + 1 / 4 * 0.75))
    assert calibration_error([]) is None


def test_the_labels_themselves_score_full_marks(tmp_path):
    gold = tiny.write_corpus(tmp_path, 1) / "toy.dev.jsonl"
    (row,) = json.loads(invoke("score", gold, "--resolver", "given", "--json").stdout)
    assert (row["edit_f1"], row["default_recall"], row["pronouns"]) == (100, 100, 20)


@pytest.mark.parametrize(
    "line", ["{", '{"text": "a"}', '{"text": "a", "tokens": [[0, 1]], "clusters": [[[0, 2]]]}', "[]"]
)
def test_a_bad_corpus_names_its_line(tmp_path, line):
    (tmp_path / "gold.jsonl").write_text("\n" + line)
    assert "gold.jsonl, line 2" in invoke("score", tmp_path / "gold.jsonl", status=2).stderr
