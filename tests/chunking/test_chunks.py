import itertools
import json
from types import SimpleNamespace

import pytest
from support.commands import invoke
from support.reading import CASES
from support.toy import ToyResolver

from decontext import DecontextError, Decontextualizer, Resolution
from decontext.resolvers.whole import WholeResolver


@pytest.fixture
def chunker(toy):
    return Decontextualizer("toy")


def texts(chunks):
    return [chunk.text for chunk in chunks]


def test_a_cut_falls_where_no_need_breaks(chunker):
    chunks = chunker.chunk("Water is wet. Boil some water. This kills germs. Tea is good.", chunk_words=7)
    assert texts(chunks) == ["Water is wet.", "Boil some water. This kills germs.", "Tea is good."]
    assert not any(chunk.carried for chunk in chunks)


def test_a_sure_edit_mends_only_the_first_mention(chunker):
    first, second = chunker.chunk("The pump leaks a lot at night. Fix it. Then fix it.", "Help", chunk_words=7)
    assert (first.text, first.edits) == ("The pump leaks a lot at night.", ())
    assert (second.text, second.carried, second.title) == ("Fix the pump. Then fix it.", (), "Help")


def test_a_doubtful_pronoun_has_its_sentence_carried(toy):
    chunks = Decontextualizer("toy", min_confidence=1).chunk("The pump leaks. Tea is good. Fix it.", chunk_words=1)
    assert (chunks[-1].text, chunks[-1].carried, chunks[-1].edits) == ("The pump leaks.\n…\nFix it.", ((0, 15),), ())


def test_at_most_three_sentences_are_carried(chunker):
    chunks = chunker.chunk("Boil water. " + "This helps. " * 4, chunk_words=1)
    assert [len(chunk.carried) for chunk in chunks[:4]] == [0, 1, 2, 3]
    assert [chunk.stands_alone for chunk in chunks] == [1, 1, 1, 1, 0.1]


def test_a_list_keeps_its_lead_in(chunker):
    chunks = chunker.chunk("You will need:\n\n- a pan\n- an egg\n- some salt\n", chunk_words=3)
    assert texts(chunks)[-1] == "You will need:\n…\n- some salt"


def test_an_item_that_breaks_off_keeps_the_next(chunker):
    first, _ = chunker.chunk("- Boil the water, or\n- Use a filter.", chunk_words=1)
    assert first.text == "- Boil the water, or\n- Use a filter."


def test_a_definition_keeps_its_term(chunker):
    source = "<dl><dt>mail</dt><dd>Owns mailboxes.</dd><dt>lp</dt><dd>Owns printers. Rarely used.</dd></dl>"
    assert texts(chunker.chunk(f"<div>{source}</div>", chunk_words=2))[-1] == "lp\n…\nRarely used."


def test_an_html_row_keeps_its_header_and_its_columns(chunker):
    rows = "<tr><th>Name<th>Size<th>Note<tr><td>a<td>1<td>old<tr><td>b &amp; c<td><td>new"
    assert texts(chunker.chunk(f"<table>{rows}</table>", chunk_words=1))[-1] == "Name | Size | Note\n…\nb & c | | new"


def test_html_is_shown_without_its_tags(chunker):
    source = "<p>The <b>pump</b> leaks.</p><p>Fix it &amp; go.</p>"
    chunks = chunker.chunk(source, chunk_words=4)
    assert texts(chunks) == ["The pump leaks.", "Fix the pump & go."]
    assert source[chunks[1].start : chunks[1].end] == "Fix it &amp; go."


def test_a_manual_is_cut_under_its_headings(small):
    source = (CASES / "manual.md").read_text()
    chunks = small.chunk(source, "AcmeSync Agent")
    sections = ["Retry queue", "Bandwidth limiter", "Installing the licence key", "Audit log"]
    assert [chunk.title for chunk in chunks] == ["AcmeSync Agent", *(f"AcmeSync Agent > {name}" for name in sections)]
    assert "```sh\nacmesync queue --flush   # it removes all entries\n```" in chunks[1].text
    assert "Agent's default size" not in chunks[1].text


def test_many_texts_are_chunked_lazily_and_in_order(chunker, toy):
    endless = (f"Pump {number} leaks." for number in itertools.count())
    found = itertools.islice(chunker.chunk_pipe(endless, batch_size=2), 3)
    assert list(map(texts, found)) == [["Pump 0 leaks."], ["Pump 1 leaks."], ["Pump 2 leaks."]]
    assert len(toy.seen) == 4


@pytest.mark.parametrize("text", ["", " \n", "# Only a heading"])
def test_a_text_without_sentences_has_no_chunks(chunker, text):
    assert chunker.chunk(text, "Title") == []


def test_a_size_below_one_is_refused(chunker):
    with pytest.raises(DecontextError, match="1 or more, not 0"):
        chunker.chunk("Text.", chunk_words=0)


def test_results_chunks_and_edits_convert_to_json(chunker):
    text = "The pump leaks. Fix it. This helps."
    result, chunk = chunker(text), chunker.chunk(text, "Q", chunk_words=1)[-1]
    edit = json.loads(result.edits[0].to_json())
    assert (edit["text"], edit["antecedent_in"]) == ("the pump", "text")
    assert json.loads(result.to_json())["chains"][0]["mentions"][1]["start"] == 20
    assert json.loads(chunk.to_json()) == {
        "index": 2,
        "title": "Q",
        "text": "Fix the pump. This helps.",
        "start": 24,
        "end": 35,
        "carried": [{"start": 16, "end": 23}],
        "edits": [edit],
        "stands_alone": chunk.stands_alone,
    }


def test_the_command_prints_chunks(toy):
    arguments = ["rewrite", "Tea is good. Fix it.", "--resolver", "toy", "--title", "Is the pump old?"]
    lines = invoke(*arguments, "--chunk-words", "3").stdout.splitlines()
    assert [line for line in lines if line and not line.startswith("---")] == ["Tea is good.", "Fix the pump."]
    assert lines[0] == "--- 0 (stands alone: 1.00) Is the pump old?"
    assert invoke(*arguments).stdout == "Tea is good. Fix the pump.\n"


def test_the_tagger_supplies_the_needs_that_a_resolver_lacks():
    text, asked = "Boil water. This helps.", []
    resolver = SimpleNamespace(resolve=lambda texts: [Resolution(()) for _ in texts])
    tagger = SimpleNamespace(annotate=lambda texts: asked.extend(texts) or ToyResolver().resolve(texts))
    assert WholeResolver(resolver, lambda: tagger).predict([text])[0].needs is None
    assert asked == []
    (found,) = WholeResolver(resolver, lambda: tagger, wants_needs=True).predict([text])
    assert (found.chains, [text[need.on_start : need.on_end] for need in found.needs]) == ((), ["Boil water."])
