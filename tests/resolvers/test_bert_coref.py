import json
import os
import shutil

import pytest
from support.commands import ROOT, invoke, manifest, spawn

from decontext import DecontextError, Decontextualizer, Mention, Token
from decontext.resolvers.chains import join_links
from decontext.support.locations import BUNDLED

PRINTER = "Unplug the printer and open its tray."


def test_links_join_where_they_share_a_span():
    a, b, c, d, e = ((start, start + 1) for start in range(5))
    first, second = join_links({c: [(a, 0.75)], d: [(b, 0.5)], e: [(c, 0.5), (a, 0.25), (d, 0.125)]})
    assert first.mentions == (Mention(*a), Mention(*c, 0, 0.75), Mention(*e, 1, 0.75))
    assert second.mentions == (Mention(*b), Mention(*d, 0, 0.5))


@pytest.mark.parametrize(("tags", "confidence"), [("NNP , DT NN PRP", 0.75), ("NNP CC DT NN PRP", 0.5)])
def test_two_cuts_of_one_phrase_share_their_probability(tags, confidence):
    tokens = [Token(start, start + 1, tag) for start, tag in enumerate(tags.split())]
    (chain,) = join_links({(4, 5): [((0, 1), 0.5), ((0, 4), 0.25), ((2, 4), 0.125)]}, tokens=tokens)
    assert chain.mentions[1].confidence == confidence


def test_with_no_network_the_bare_command_uses_small_and_says_so(tmp_path):
    result = spawn("run", cwd=tmp_path, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    assert "bundled sample" in result.stderr
    assert "Warning: Using the bundled model `small`" in result.stderr
    recorded = manifest(tmp_path / "out/sample-bert-coref-pronoun")
    assert (recorded["model"]["name"], recorded["model"]["fallback_from"]) == ("small", "base")
    assert list(recorded["statistics"]["rows_by_split"]) == ["test", "train", "validation"]
    assert recorded["statistics"]["edits"] > 50


def test_a_model_that_was_named_is_never_swapped():
    assert "--model small" in invoke("rewrite", PRINTER, "--model", "base", status=2).stderr


@pytest.mark.parametrize("size", ["base", "large"])
def test_a_size_that_fetches_its_encoder(outer_environment, size):
    result = spawn("rewrite", PRINTER, "--model", size, env=outer_environment)
    assert result.stdout == "Unplug the printer and open the printer's tray.\n"


def test_base_cuts_the_readme_s_answer_as_shown(outer_environment):
    readme = (ROOT / "README.md").read_text(encoding="utf-8").replace("**", "")
    rows = [line.strip("| ").split(" | ") for line in readme.split("\n\n")[3].splitlines()[2:]]
    answer, title = " ".join(plain for plain, _ in rows), "How do I get a bike to Amsterdam?"
    result = spawn("rewrite", answer, "--title", title, "--chunk-words", 12, "--model", "base", env=outer_environment)
    assert len(rows) == 4
    assert all(chunk in result.stdout.splitlines() for _, chunk in rows)


def test_a_model_from_the_hub(hub, small):
    hub.add("me/model", {path.name: path.read_bytes() for path in (BUNDLED / "bert-coref/small").iterdir()})
    assert Decontextualizer(model="me/model", device="cpu")(PRINTER) == small(PRINTER)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 99}, "newer decontext"),
        ({"shared_sha256": "0"}, "other word pieces"),
        ({"ranker": {"order": 2}}, "do not fit"),
        ({"encoder": None}, "does not describe a model"),
    ],
)
def test_a_model_folder_is_loaded_strictly(tmp_path, change, cause):
    folder = shutil.copytree(BUNDLED / "bert-coref/small", tmp_path / "model")
    (folder / "model.json").write_text(json.dumps(json.loads((folder / "model.json").read_text()) | change))
    with pytest.raises(DecontextError, match=cause):
        Decontextualizer(model=folder)
