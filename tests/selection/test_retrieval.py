import json

import pytest
from support.commands import invoke, write_jsonl
from support.selection import FAULTS, THINGS

from decontext import Chunk, Edit
from decontext.markup.parse import parse
from decontext.selection.retrieval.documents import QuestionedDocument
from decontext.selection.retrieval.passages import Passage, own_passages, packed_passages, shown_passages
from decontext.selection.retrieval.search import answers_found

TEXT = "The pump is old. Some days pass by. It has a leak."
EDIT = Edit(36, 38, "The pump", "pronoun", 0, 8, 0.9)
CHUNKS = [
    Chunk(0, "Help", "The pump is old.", 0, 16, (), (), 1.0),
    Chunk(1, "Help", "Some days pass by.", 17, 35, (), (), 1.0),
    Chunk(2, "Help", "The pump is old.\n…\nThe pump has a leak.", 36, 50, ((0, 16),), (EDIT,), 1.0),
]


def documents():
    """The fault stands in a sentence that does not name the thing, and every other thing has it too."""
    for thing in THINGS:
        text = f"The {thing} is old. " + " ".join(f"It has a {fault}." for fault in FAULTS)
        spans = {fault: [text.index(fault), text.index(fault) + len(fault)] for fault in FAULTS}
        yield {"text": text, "questions": [{"question": f"{thing} {f}", "spans": [spans[f]]} for f in FAULTS]}


@pytest.fixture
def evaluate(tmp_path, toy):
    def evaluate(*flags, rows=None, status=0):
        path = write_jsonl(tmp_path / "docs.jsonl", documents() if rows is None else rows)
        return invoke("evaluate", path, "--resolver", "toy", "--out", tmp_path / "out", *flags, status=status)

    return evaluate


def test_the_three_ways_of_indexing():
    view = parse(TEXT)
    assert [(passage.indexed, passage.words) for passage in own_passages(view, CHUNKS)][2] == (
        "The pump has a leak.",
        10,
    )
    assert shown_passages(CHUNKS)[2].indexed == CHUNKS[2].text
    assert [(passage.title, passage.indexed, passage.spans) for passage in packed_passages(view, CHUNKS, 8)] == [
        ("Help", TEXT[:35], [(0, 35)]),
        ("Help", TEXT[36:], [(36, 50)]),
    ]


def test_carried_and_pasted_words_are_paid_for():
    passage = shown_passages(CHUNKS)[2]
    assert [passage.words_up_to(TEXT.index(word), TEXT) for word in ("pump", "days", "leak")] == [2, None, 9]


@pytest.mark.parametrize(("budget", "found"), [(3, 0), (6, 0), (7, 1)])
def test_an_answer_counts_only_in_its_own_document_and_within_the_budget(budget, found):
    texts = ["leak leak leak", "A leak in Paris today and later"]
    asked = [{"question": "leak", "spans": [(26, 31), (10, 15)]}]
    searched = [QuestionedDocument(text=texts[0]), QuestionedDocument(text=texts[1], questions=asked)]
    passages = [[Passage.cut("", text, (0, len(text)))] for text in texts]
    assert answers_found(searched, passages, None, budget).tolist() == [found]


def test_mended_chunks_find_what_packed_sentences_miss_and_are_resolved_once(evaluate, toy):
    flags = ["--chunk-words", 1, "--budget-words", 5, "--selector", "bm25"]
    packed, shown, own = json.loads(evaluate(*flags, "--json").stdout)
    assert (packed["questions"], packed["found"], shown["found"], own["found"]) == (60, 0, 100, 100)
    assert (shown["difference"], shown["interval"]) == (100, [100, 100])
    toy.seen.clear()
    assert "[+100.0, +100.0]" in evaluate(*flags).stdout
    assert toy.seen == []


def test_both_selectors_search_by_default(evaluate, tiny_encoder):
    rows = json.loads(evaluate("--chunk-words", 50, "--budget-words", 999, "--encoder", tiny_encoder, "--json").stdout)
    assert {(row["selector"], row["found"]) for row in rows} == {("bm25", 100), ("sentence-bert", 100)}


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ([{"text": "Hi"}], [], "has no questions"),
        ([{"answer": "Hi"}], [], "line 1, text: Field required"),
        ([{"text": "Hi", "questions": [{"question": "?", "spans": [[0, 9]]}]}], [], "[0, 9] is not within"),
        (None, ["--split", "test"], "--split does not apply"),
        (None, ["--selector", "cnn"], "bm25 or sentence-bert"),
    ],
)
def test_refusals_come_before_any_work(evaluate, toy, rows, flags, message):
    assert message in evaluate("--chunk-words", 9, *flags, rows=rows, status=2).output
    assert toy.seen == []
