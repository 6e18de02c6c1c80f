"""Against what AllenNLP 2.10.1 computed, in scripts/make_allennlp_case.py."""

import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest
import torch
from support.commands import invoke, spawn

from decontext import DecontextError, Decontextualizer
from decontext.networks.inputs.windows import cut_windows, split_pieces
from decontext.networks.layers import MASKED
from decontext.resolvers.allennlp.resolver import AllenNlpResolver

CASE = Path(__file__).with_name("allennlp")
EXPECTED = json.loads((CASE / "expected.json").read_text())


@pytest.fixture(scope="module")
def resolver():
    return AllenNlpResolver(CASE, "cpu")


@pytest.mark.parametrize("case", EXPECTED, ids=range(len(EXPECTED)))
def test_scores_and_chains_are_allennlp_s(resolver, case):
    text = split_pieces(case["text"], resolver.tokenizer)
    spans, candidates, scores = resolver.rank(cut_windows(text, 9999, 0)[0])
    assert spans.tolist() == case["spans"]
    for others, row, expected in zip(candidates.tolist(), scores.tolist(), case["scores"], strict=True):
        found = {str(other): score for other, score in zip(others, row, strict=True) if score > MASKED}
        assert found == pytest.approx(expected, abs=1e-3)
    chains = resolver.resolve([case["text"]])[0].chains
    assert chains
    assert sorted([list(text.words.locate((m.start, m.end))) for m in chain.mentions] for chain in chains) == sorted(
        map(sorted, case["clusters"])
    )


def test_odd_texts(resolver):
    texts = ["", " ", "it", "\x00 \x00 \x00 \x00", "🍺 " * 9, "The pump leaks. " * 400]
    assert len(resolver.resolve(texts)) == len(texts)


def test_a_tar_file_and_a_hub_copy_load_alike(tmp_path, hub):
    shutil.copytree(CASE / "encoder", tmp_path / "encoder")
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        for name in ("config.json", "weights.th"):
            archive.add(CASE / name, f"../{name}")
    config = (CASE / "config.json").read_text().replace("encoder", "me/span-encoder")
    hub.add("me/span-encoder", {path.name: path.read_bytes() for path in (CASE / "encoder").iterdir()})
    hub.add("me/coref", {"large/config.json": config.encode(), "large/weights.th": (CASE / "weights.th").read_bytes()})
    first, *others = (
        Decontextualizer(model=model)(EXPECTED[1]["text"]).chains
        for model in (CASE, tmp_path / "model.tar.gz", "me/coref")
    )
    assert others == [first, first]


class NoTensor:
    pass


@pytest.mark.parametrize("change", [{"extra.weight": torch.zeros(1)}, {"_distance_embedding.weight": NoTensor()}])
def test_only_the_expected_tensors_are_taken(tmp_path, change):
    folder = shutil.copytree(CASE, tmp_path / "model")
    torch.save(torch.load(CASE / "weights.th") | change, folder / "weights.th")
    with pytest.raises(DecontextError, match="no SpanBERT coreference checkpoint"):
        Decontextualizer(model=folder)


def test_an_encoder_out_of_reach_is_named(tmp_path):
    folder = shutil.copytree(CASE, tmp_path / "model", ignore=shutil.ignore_patterns("encoder"))
    assert "Cannot load the encoder encoder" in invoke("rewrite", "It.", "--model", folder, status=2).stderr


@pytest.mark.parametrize("variable", ["DECONTEXT_TEST_SPANBERT", "DECONTEXT_TEST_STANZA"])
def test_published_weights(request, variable):
    if not (model := os.environ.get(variable)):
        pytest.skip(f"needs published weights; set {variable} to the --model, and DECONTEXT_TEST_DOWNLOADS=1")
    flags = ["--model", model, "--resolver", "stanza" if "STANZA" in variable else "bert-coref"]
    environment = request.getfixturevalue("outer_environment")
    result = spawn("rewrite", "Maria Keller runs the desk. She is quick.", *flags, env=environment)
    assert result.stdout == "Maria Keller runs the desk. Maria Keller is quick.\n"
