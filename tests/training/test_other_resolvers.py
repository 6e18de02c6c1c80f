"""Training e2e-coref and deep-coref, with each of their options."""

import json
import math
import random
import shutil

import numpy as np
import pytest
import torch
from support import tiny
from support.commands import invoke

from decontext import DecontextError, Decontextualizer
from decontext.networks.encoders.word_vectors import read_glove
from decontext.networks.layers import MASKED
from decontext.scoring.chains import b_cubed
from decontext.support.locations import BUNDLED
from decontext.training.recipe import read_recipe
from decontext.training.tasks import margins

E2E = """resolver = "e2e-coref"
[ranker]
span_size = 32
pair_size = 32
max_width = 4
order = 2
[encoder]
filters = 4
word_size = 16
cells = 16
layers = 2
lexical_dropout = 0
dropout = 0
segment_pieces = 32
"""
DEEP = 'resolver = "deep-coref"\n[network]\nword_size = 4\nlayers = [32, 16]\ndropout = 0\n'
REST = '\n[training]\ndev = "toy"\nhead_rate = 1e-2\nbatch_pieces = 50\nepochs = 3\n[[corpora]]\nname = "toy"'


def write_glove(path):
    generator = random.Random(0)
    path.write_text("".join(f"{word} {' '.join(str(generator.gauss()) for _ in range(8))}\n" for word in tiny.TAGS))
    return path


@pytest.mark.parametrize(
    "recipe",
    [
        E2E,
        E2E + "glove = '{inputs}/glove.txt'\ncontext = '{inputs}'",
        DEEP,
        DEEP + "glove = '{inputs}/glove.txt'\n[objective]\nrescaling = 'reward'",
    ],
    ids=["e2e", "e2e-glove-context", "deep-slack", "deep-glove-reward"],
)
def test_a_model_learns_and_its_folder_is_complete(tmp_path, tiny_encoder, recipe):
    inputs = shutil.copytree(tiny_encoder, tmp_path / "inputs")
    write_glove(inputs / "glove.txt")
    (inputs / "r.toml").write_text(recipe.format(inputs=inputs) + REST)
    invoke("train", inputs / "r.toml", "--data", tiny.write_corpus(inputs, 300), "--out", tmp_path / "model")
    shutil.rmtree(inputs)
    manifest = json.loads((tmp_path / "model/model.json").read_text())
    assert manifest["shared_sha256"] is None
    rewriter = Decontextualizer(manifest["resolver"], model=tmp_path / "model", min_confidence=0)
    for pronoun, meant in (("it", "the pump"), ("them", "the seals")):
        assert rewriter(f"Check the pump . Then check the seals . Clean {pronoun} .").edits[0].text == meant
    with pytest.raises(DecontextError, match=f"Add --resolver {manifest['resolver']}"):
        Decontextualizer(model=tmp_path / "model")


@pytest.mark.parametrize("path", sorted(BUNDLED.glob("*/paper.toml")), ids=lambda path: path.parent.name)
def test_the_published_settings_are_a_recipe(path):
    assert read_recipe(path).resolver == path.parent.name


def test_glove_files(tmp_path):
    (tmp_path / "v.txt").write_text("3 2\npump 3 4\n. . . 1 1\nseal 0 2\n")
    vectors = read_glove(tmp_path / "v.txt")(["Pump", "unknown"]) / 2**0.5
    torch.testing.assert_close(vectors, torch.tensor([[0.6, 0.8], [0, 0]]))
    (tmp_path / "v.txt").write_text("pump 3 4\nseal 2\n")
    with pytest.raises(DecontextError, match="line 2"):
        read_glove(tmp_path / "v.txt")


def test_the_objectives_by_hand():
    scores = torch.tensor([[0.5, 2.0, MASKED], [3.0, 1.0, 1.5]])
    right = torch.tensor([[True, False, False], [False, True, False]])
    costs = margins.slack_costs(right, false_new=0.8, false_anaphor=0.4)
    assert margins.margin_loss(scores, right, costs).item() == pytest.approx(0.4 * 2.5 + max(0.8 * 3, 1 * 1.5))

    def surprise(*margins):
        return sum(math.log(1 + math.exp(-margin)) for margin in margins)

    assert margins.all_pairs_loss(scores, right).item() == pytest.approx(surprise(0.5, -2, -3, 1, -1.5))
    assert margins.top_pairs_loss(scores, right).item() == pytest.approx(surprise(0.5, -2, -3, 1))


@pytest.mark.parametrize("seed", range(20))
def test_rewards_equal_rescoring_each_action(seed):
    generator, count = random.Random(seed), 7
    chains = [generator.randrange(3) for _ in range(count)]
    chosen = [generator.randrange(-1, mention) for mention in range(count)]
    actions = [[*range(-1, mention), *[-1] * (count - mention)] for mention in range(count)]

    def groups(homes):
        return [[mention for mention in range(count) if homes[mention] == home] for home in set(homes)]

    def rescore(mention, action):
        roots = []
        for index, antecedent in enumerate([*chosen[:mention], action, *chosen[mention + 1 :]]):
            roots.append(index if antecedent < 0 else roots[antecedent])
        return b_cubed(groups([chain or -1 - index for index, chain in enumerate(chains)]), groups(roots)).f1

    expected = [[rescore(mention, action) for action in row] for mention, row in enumerate(actions)]
    np.testing.assert_allclose(margins.rewards(*map(np.array, (actions, chosen, chains))), expected)
