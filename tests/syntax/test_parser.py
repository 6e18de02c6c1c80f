import importlib.util
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import spacy
from support.commands import invoke

from decontext import DecontextError, Decontextualizer
from decontext.syntax.parser import Parser

TEXT = "Unplug the printer and open its tray."


@pytest.fixture(scope="module")
def parser():
    return Parser()


def test_the_bundled_pipeline_tags_parses_and_finds_names(parser):
    (parse,) = parser.parse(["We bought a ticket in London.\n\nIt was cheap."])
    _, _, _, ticket, _, london, _, it, *_ = parse.nodes
    assert (ticket.tag, ticket.relation, ticket.parent.text) == ("NN", "dobj", "bought")
    assert (london.entity, it.sentence, it.start) == ("GPE", 1, 31)


def test_a_long_text_is_whole_and_its_words_are_forgotten(parser):
    known = len(parser.pipeline.vocab.strings)
    (parse,) = parser.parse([" ".join(f"word{number}" for number in range(2500))])
    assert [node.index for node in parse.nodes] == list(range(2500))
    assert len(parser.pipeline.vocab.strings) < known + 100


def test_a_pipeline_that_cannot_serve_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(DecontextError, match="labels of en_core_web_sm"):
        Parser(str(tmp_path))
    missing = invoke("rewrite", TEXT, "--resolver", "rule-based", "--spacy-model", "en_nothing", status=2)
    assert "spacy download" in missing.stderr
    assert "Leave out --spacy-model" in invoke("rewrite", TEXT, "--spacy-model", "en_core_web_sm", status=2).stderr


@pytest.mark.skipif(not importlib.util.find_spec("en_core_web_sm"), reason="needs en_core_web_sm")
@pytest.mark.parametrize("resolver", ["rule-based", "deep-coref"])
def test_another_pipeline_is_swapped_in_and_changes_the_hash(resolver):
    ours, theirs = (
        Decontextualizer(resolver, min_confidence=0, spacy_model=name) for name in (None, "en_core_web_sm")
    )
    assert theirs(TEXT).text == "Unplug the printer and open the printer's tray."
    assert ours._engine.loaded.model_hash != theirs._engine.loaded.model_hash


def test_threads_take_turns_at_the_vocabulary(parser, monkeypatch):
    steps, memory_zone = [], parser.pipeline.memory_zone

    @contextmanager
    def watched():
        steps.append("enter")
        with memory_zone():
            time.sleep(0.01)  # lets another thread run
            yield
        steps.append("leave")

    monkeypatch.setattr(parser.pipeline, "memory_zone", watched)
    with ThreadPoolExecutor(4) as pool:
        parses = list(pool.map(parser.parse, [[f"Zork{number} left."] for number in range(8)]))
    assert [parse.nodes[0].text for (parse,) in parses] == [f"Zork{number}" for number in range(8)]
    assert steps == ["enter", "leave"] * 8
