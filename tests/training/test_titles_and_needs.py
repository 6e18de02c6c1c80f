"""The needs format, titles, swapped genders and the needs head."""

import json
import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import tiny
from support.commands import invoke, write_jsonl
from support.marks import unmark

from decontext import DecontextError
from decontext.corpora.document import Document
from decontext.corpora.editing import replace_words, under_title
from decontext.corpora.read import read_documents
from decontext.resolution import Need, Resolution
from decontext.resolvers.registry import load_resolver
from decontext.scoring.needs import needs_figures
from decontext.settings import Settings
from decontext.training.genders import swap_genders

RECORD = {
    "question": "Can I descale my kettle with vinegar if it is old?",
    "text": "It stays clean if you rinse it. Otherwise vinegar smells.",
    "sentences": [[0, 31], [32, 57]],
    "clusters": [[[0, 2], [28, 30]]],
    "title_links": [[[14, 23], [0, 2]], [[29, 36], [42, 49]]],
    "needs": [{"sentence": 1, "on": 0, "kind": "link", "trigger": [32, 41]}],
}


def words(document, spans):
    return [document.text[start:end] for start, end in spans]


@pytest.fixture
def document(tmp_path):
    return read_documents(write_jsonl(tmp_path / "one.jsonl", [RECORD]))[0]


def test_a_title_joins_the_chains_but_for_its_bare_nouns_and_pronouns(document):
    titled = under_title(document)
    assert [words(titled, chain) for chain in titled.chains] == [["my kettle", "It", "it"]]
    assert {"vinegar", "it"} <= set(words(titled, titled.unclear))
    assert words(titled, [titled.needs[0].trigger, titled.sentences[1]]) == ["Otherwise", "Otherwise vinegar smells."]


@pytest.mark.parametrize("change", [{"sentences": [[0, 31]]}, {"clusters": [[[0, 99]]]}, {"question": "Why?"}])
def test_labels_outside_their_text_are_refused(tmp_path, change):
    with pytest.raises(DecontextError, match="line 1"):
        read_documents(write_jsonl(tmp_path / "one.jsonl", [RECORD | change]))


@given(st.lists(st.tuples(st.text("ab", min_size=1), st.none() | st.text("xy", min_size=1)), min_size=1))
def test_labels_move_with_replaced_words(pairs):
    text, spans = "", []
    for old, _ in pairs:
        spans.append((len(text), len(text) + len(old)))
        text += f"{old} "
    changes = [(span, new) for span, (_, new) in zip(spans, pairs, strict=True) if new]
    moved = replace_words(Document(text, (tuple(spans),)), changes)
    assert words(moved, moved.chains[0]) == [new or old for old, new in pairs] == moved.text.split()


def test_genders_are_swapped_with_their_names():
    text, clusters = unmark(
        "{1 Robert} met {2 {1 his} sister}. {1 He} gave {2 her} a key to {2 her} car, not {1 his}."
    )
    swapped = swap_genders(Document(text, tuple(tuple(map(tuple, chain)) for chain in clusters)), random.Random(0))
    name, rest = swapped.text.split(" ", 1)
    assert name != "Robert"
    assert rest == "met her brother. She gave him a key to his car, not hers."
    assert [words(swapped, chain) for chain in swapped.chains] == [
        [name, "her", "She", "hers"],
        ["her brother", "him", "his"],
    ]


def test_a_sentence_leans_if_its_needs_together_are_likelier_than_not(document):
    weak = Need(32, 57, 0, 31, 0.4)
    scores = [
        needs_figures([(document, Resolution((), needs=needs))])["leaning_f1"]
        for needs in ((weak,), (weak, replace(weak, kind="noun_phrase")), None)
    ]
    assert scores == [0, 100, None]


def leaning_record(generator):
    """A sentence that starts with "Then" leans on the one before."""
    text, sentences, needs = "", [], []
    for number in range(4):
        leans = number and generator.random() < 0.5
        sentence = f"{'Then check' if leans else 'Check'} the {generator.choice(tiny.SINGULARS)}."
        sentences.append([len(text), len(text) + len(sentence)])
        needs += [{"sentence": number, "on": number - 1, "kind": "link", "trigger": None}] if leans else []
        text += f"{sentence} "
    return {"text": text, "sentences": sentences, "clusters": [], "needs": needs}


def test_the_head_is_trained_stored_and_scored(tmp_path, tiny_encoder):
    generator = random.Random(0)
    for split, count in (("train", 100), ("dev", 10)):
        write_jsonl(tmp_path / f"toy.{split}.jsonl", [leaning_record(generator) for _ in range(count)])
    invoke(
        "train", tiny.write_recipe(tmp_path / "r.toml", tiny_encoder), "--data", tmp_path, "--out", tmp_path / "model"
    )
    (row,) = json.loads(invoke("score", tmp_path / "toy.dev.jsonl", "--model", tmp_path / "model", "--json").stdout)
    assert row["leaning_f1"] > 90

    # Over several windows, each sentence's needs are listed once.
    text = "Check the pump. Then check the hose. " * 20
    (resolution,) = load_resolver(Settings(model=str(tmp_path / "model")), "cpu").resolver.resolve([text])
    pairs = [(need.start, need.on_start, need.kind) for need in resolution.needs]
    assert len(pairs) == len(set(pairs))
    assert {text[need.start : need.end] for need in resolution.needs} >= {"Then check the hose."}
    assert max(pairs)[0] > len(text) - 40
