"""Every cell of Table 4 trains, from JSON Lines or from event nuggets."""

import json
import random
import re
from typing import get_args

import pytest
from support import tiny
from support.commands import invoke, write_jsonl

from decontext import Decontextualizer
from decontext.resolvers.event_coref.manifest import Dependency

ENTITY_SETTINGS = [("none", "features")]
ENTITY_SETTINGS += [(model, use) for model in ("independent", "joint") for use in ("features", "constraint")]


def document(generator):
    """Two of three verbs are the same, and so one event."""
    verbs = generator.choice([["check", "clean", "check"], ["clean", "check", "check"], ["clean", "clean", "check"]])
    noun = generator.choice(tiny.SINGULARS)
    text = f"{verbs[0]} the {noun} . {verbs[1]} it . {verbs[2]} it ."
    triggers = [[first, first + 1, verb] for first, verb in zip((0, 4, 7), verbs, strict=True)]
    return {
        "text": text,
        "tokens": [match.span() for match in re.finditer(r"\S+", text)],
        "tags": [tiny.TAGS[word] for word in text.split()],
        "clusters": [[[1, 3], [5, 6], [8, 9]]],
        "entity_mentions": [[1, 3, "part"], [5, 6, "part"], [8, 9, "part"]],
        "triggers": triggers,
        "event_clusters": [[trigger[:2] for trigger in triggers if trigger[2] == verb] for verb in ("check", "clean")],
    }


def train(folder, encoder, events):
    recipe = tiny.write_recipe(folder / "r.toml", encoder, training_lines="batch_pieces = 40\nepochs = 2")
    recipe.write_text(f'resolver = "event-coref"\n{recipe.read_text()}\n[events]\n{events}')
    invoke("train", recipe, "--data", folder, "--out", folder / "model")
    return folder / "model"


def score(gold, model):
    (row,) = json.loads(invoke("score", gold, "--resolver", "event-coref", "--model", model, "--json").stdout)
    return row


@pytest.mark.parametrize("dependency", get_args(Dependency))
@pytest.mark.parametrize(("entities", "use"), ENTITY_SETTINGS)
def test_a_variant_learns(tmp_path, tiny_encoder, dependency, entities, use):
    generator = random.Random(0)
    for split, size in (("train", 120), ("dev", 6)):
        write_jsonl(tmp_path / f"toy.{split}.jsonl", [document(generator) for _ in range(size)])
    model = train(tmp_path, tiny_encoder, f"dependency='{dependency}'\nentities='{entities}'\nentity_use='{use}'")
    row = score(tmp_path / "toy.dev.jsonl", model)
    assert (row["trigger_f1"], row["same_lemma_avg_f"]) == (100, 100)
    assert row["avg_f"] > 90
    assert (row["entity_mention_f1"], row["conll_f1"]) == ((None, 0) if entities == "none" else (100, 100))


def test_event_nuggets_train_and_score(tmp_path, tiny_encoder):
    generator, lines = random.Random(0), []
    for number in range(120):
        record = document(generator)
        (tmp_path / f"d{number}.txt").write_text(record["text"])
        lines.append(f"#BeginOfDocument d{number}")
        for first, _, verb in record["triggers"]:
            lines.append(
                "gold\td{}\tE{}\t{},{}\t{verb}\t{verb}\tActual".format(
                    number, first, *record["tokens"][first], verb=verb
                )
            )
        lines += [f"@Coreference\tR\t{','.join(f'E{first}' for first, _ in c)}" for c in record["event_clusters"]]
        lines.append("#EndOfDocument")
    for split in ("train", "dev"):
        (tmp_path / f"toy.{split}.tbf").write_text("\n".join(lines))
    model = train(tmp_path, tiny_encoder, "entities='none'")
    assert score(tmp_path / "toy.dev.tbf", model)["avg_f"] > 90
    chains = Decontextualizer("event-coref", model=model)("check the pump . clean it . check it .").chains
    assert [(chain.kind, [(m.start, m.label) for m in chain.mentions]) for chain in chains] == [
        ("event", [(0, "check"), (28, "check")]),
        ("event", [(17, "clean")]),
    ]


def test_a_corpus_without_triggers_is_refused(tmp_path, tiny_encoder):
    recipe = tiny.write_recipe(tmp_path / "r.toml", tiny_encoder)
    recipe.write_text(f'resolver = "event-coref"\n{recipe.read_text()}')
    result = invoke("train", recipe, "--data", tiny.write_corpus(tmp_path, 3), "--out", tmp_path / "m", status=2)
    assert "triggers with subtypes" in result.stderr
