"""What every bundled resolver promises, each on its bundled model that needs no download."""

import random

import pytest
from support.commands import invoke, manifest, output_rows, read_jsonl, replay

from decontext.resolvers.registry import load_resolver
from decontext.resolvers.table import SPECS
from decontext.settings import Settings
from decontext.sources.open import SAMPLE

NAMES = list(SPECS)
ANSWERS = [row["answer"] for row in read_jsonl(SAMPLE / "test.jsonl")]
ODD = ["", " \n", "it", "\x00\u200b", "🍺 The 🍺 is flat. It is old.", "これはペンです。", "(" * 300, "[SEP] <s>"]


@pytest.fixture(scope="module", params=NAMES)
def loaded(request):
    return load_resolver(Settings(resolver=request.param, model=SPECS[request.param].offline_model), "cpu")


def spans(resolution):
    return [[(mention.start, mention.end) for mention in chain.mentions] for chain in resolution.chains]


def shuffled(text, seed):
    return " ".join(random.Random(seed).sample(text.split(), len(text.split())))


def test_results_are_well_formed(loaded):
    texts = [*ANSWERS, *ODD, *map(shuffled, ANSWERS, range(99))]
    for text, resolution in zip(texts, loaded.resolver.resolve(texts), strict=True):
        every = [(chain.kind, m.start, m.end) for chain in resolution.chains for m in chain.mentions]
        assert len(every) == len(set(every))
        assert all(0 <= start < end <= len(text) for _, start, end in every)
        assert "".join(text[token.start : token.end] for token in resolution.tokens) == "".join(text.split())
        for chain, ordered in zip(resolution.chains, spans(resolution), strict=True):
            assert len(ordered) > 1 or chain.mentions[0].label
            assert ordered == sorted(ordered)
            assert chain.mentions[0].antecedent is None
            assert all(m.antecedent < i and 0 < m.confidence <= 1 for i, m in enumerate(chain.mentions[1:], 1))


def test_a_result_does_not_depend_on_its_batch(loaded):
    together = loaded.resolver.resolve([*ANSWERS, "", " ".join(ANSWERS)])
    assert sum(bool(resolution.chains) for resolution in together) > len(ANSWERS) / 2
    for text, batched in zip(ANSWERS, together, strict=False):
        (alone,) = loaded.resolver.resolve([text])
        assert (spans(alone), alone.tokens) == (spans(batched), batched.tokens)


def test_no_texts_give_no_results(loaded):
    assert loaded.resolver.resolve([]) == []


def test_a_plain_case(loaded):
    text = "We asked Maria Keller about the pumps. She says that they are old."
    found = [[text[start:end] for start, end in chain] for chain in spans(loaded.resolver.resolve([text])[0])]
    assert ["Maria Keller", "She"] in found
    assert ["the pumps", "they"] in found


def test_chains_run_through_a_long_text(loaded):
    text = "Maria Keller runs the desk, and she answers quickly. " * 300
    longest = max(spans(loaded.resolver.resolve([text])[0]), key=len)
    assert longest[0][0] < 100
    assert longest[-1][1] > len(text) - 100


def test_the_default_confidence_is_the_models_own(loaded):
    assert set(loaded.min_confidence) >= {"pronoun", "noun_phrase"}
    assert len(loaded.model_hash) == 64


@pytest.mark.parametrize("name", [name for name in NAMES if name != "bert-coref"])
def test_a_run_needs_no_network(tmp_path, name):
    invoke("run", SAMPLE / "test.jsonl", "--resolver", name, "--out", tmp_path)
    rows = output_rows(tmp_path)
    assert any(row["edits"] for row in rows)
    assert all(replay(row["answer_original"], row["edits"]) == row["answer"] for row in rows)
    assert manifest(tmp_path)["settings"]["resolver"] == name
