import math
import re
import shutil

import pytest
import torch
from support import tiny
from support.commands import invoke, write_jsonl

from decontext import Decontextualizer
from decontext.corpora.document import Document
from decontext.networks.layers import MASKED
from decontext.resolvers.bert_coref.resolver import BertResolver
from decontext.support.locations import BUNDLED
from decontext.training import loop
from decontext.training.documents import choose_documents
from decontext.training.recipe import CorpusSettings, read_recipe
from decontext.training.span.examples import collate_labels, make_examples
from decontext.training.span.losses import antecedent_loss


@pytest.fixture
def train(tmp_path, tiny_encoder):
    def train(out, *flags, documents=12, status=0, encoder=tiny_encoder, **lines):
        recipe = tiny.write_recipe(tmp_path / "tiny.toml", encoder, **lines)
        data = tiny.write_corpus(tmp_path / "data", documents)
        return invoke(
            "train", recipe, "--data", data, "--out", tmp_path / out, "--device", "cpu", *flags, status=status
        )

    return train


def test_a_model_learns_and_its_folder_is_complete(tmp_path, tiny_encoder, train):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    assert "edit f1" in train("model", documents=400, encoder=encoder).stdout
    shutil.rmtree(encoder)
    rewriter = Decontextualizer(model=tmp_path / "model")
    for pronoun, meant in (("it", "the pump"), ("them", "the seals")):
        assert rewriter(f"Check the pump . Then check the seals . Clean {pronoun} .").edits[0].text == meant
    assert "| toy.dev | 100.0 |" in (tmp_path / "model/README.md").read_text()


@pytest.mark.parametrize(
    "lines",
    [
        {"encoder_lines": "tuned_layers = 1\nadapter_rank = 2"},
        {"encoder_lines": "case_features = true", "ranker_lines": "order = 2"},
    ],
    ids=["adapter", "whole"],
)
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, train, monkeypatch, lines):
    lines |= {"training_lines": "checkpoint_steps = 2\nepochs = 2\nbatch_pieces = 30\ndev_steps = 3"}
    train("unbroken", **lines)
    take = loop.Trainer._take

    def stop_at_five(trainer, examples):
        if trainer.step == 5:
            raise KeyboardInterrupt
        return take(trainer, examples)

    with monkeypatch.context() as patch:
        patch.setattr(loop.Trainer, "_take", stop_at_five)
        assert "resume" in train("resumed", status=130, **lines).stderr
    assert "Resuming after step 4 of 12" in train("resumed", **lines).stderr
    resumed, unbroken = ((tmp_path / name / "weights.safetensors").read_bytes() for name in ("resumed", "unbroken"))
    assert resumed == unbroken


def test_another_recipe_never_resumes_a_checkpoint(train):
    train("model")
    assert "another recipe or data" in train("model", status=2, training_lines="seed = 1").stderr
    train("model", "--overwrite", training_lines="seed = 1")


def test_someone_elses_file_is_never_replaced(tmp_path, train):
    (tmp_path / "README.md").write_text("Mine.")
    assert "README.md" in train(".", "--overwrite", status=2).stderr
    assert (tmp_path / "README.md").read_text() == "Mine."


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ({"training_lines": "epoch = 2"}, "training.epoch: no such setting"),
        ({"ranker_lines": "antecedents = 0"}, "ranker.antecedents"),
        ({"encoder_lines": "dropout = 2"}, "encoder.dropout"),
        ({"training_lines": "= 2"}, "Cannot read the recipe"),
    ],
)
def test_a_bad_recipe_names_the_setting(train, lines, cause):
    assert cause in train("model", status=2, **lines).stderr


@pytest.mark.parametrize("path", sorted(BUNDLED.glob("*/*/recipe.toml")), ids=lambda path: path.parent.parent.name)
def test_bundled_weights_learn_from_no_non_commercial_genre(path):
    (gum,) = (corpus for corpus in read_recipe(path).corpora if "gum" in corpus.name)
    assert {"essay", "fiction", "letter", "podcast", "whow"} <= set(gum.skip_genres)


def test_antecedent_loss_by_hand():
    scores = torch.tensor([[[1.0, 2.0, MASKED], [1.0, 2.0, 3.0]]])
    same = torch.tensor([[[False, False, True], [True, False, True]]])
    e = math.e
    expected = -math.log(1 / (1 + e + e**2)) - math.log((e + e**3) / (1 + e + e**2 + e**3))
    assert antecedent_loss(scores, same).item() == pytest.approx(expected)


def test_what_a_corpus_does_not_label_is_left_out(tmp_path, tiny_encoder):
    recipe = read_recipe(tiny.write_recipe(tmp_path / "tiny.toml", tiny_encoder))
    model = BertResolver.untrained(recipe.encoder, recipe.ranker).model
    document = Document("You fix it in US . So do", (), unclear=frozenset({(8, 10)}), labelled=((0, 18),))
    corpus = CorpusSettings("toy", unlabelled=("first_and_second_person",))
    examples = list(make_examples(*choose_documents([document], corpus), corpus, model))
    barred = collate_labels(examples, 4, torch.device("cpu")).barred
    assert barred[0, :, 0].tolist() == [True, False, True, False, False, False, True, True]


def test_one_command_fine_tunes_a_bundled_model(tmp_path, small):
    """These labels say that "it" means the one thing that the bundled model does not take it for."""
    text = "Check the valve . Then check the pump . Clean it ."
    meant, span = ("the pump .", [6, 8]) if small(text).text.endswith("the valve .") else ("the valve .", [1, 3])
    record = {"text": text, "tokens": [m.span() for m in re.finditer(r"\S+", text)], "clusters": [[span, [10, 11]]]}
    write_jsonl(tmp_path / "mine.train.jsonl", [record] * 8)
    invoke("train", "small", "--data", tmp_path, "--out", tmp_path / "model")
    tuned = Decontextualizer(model=tmp_path / "model")
    assert tuned._engine.rules == small._engine.rules
    assert tuned(text).text.endswith(meant)
    refused = invoke(
        "train", tmp_path / "model", "--data", tmp_path, "--out", tmp_path / "model", "--overwrite", status=2
    )
    assert "starts from" in refused.stderr


def test_a_start_must_fit_the_recipe(tmp_path, tiny_encoder):
    recipe = tiny.write_recipe(tmp_path / "r.toml", tiny_encoder, training_lines="start = 'small'")
    result = invoke("train", recipe, "--data", tiny.write_corpus(tmp_path, 2), "--out", tmp_path / "m", status=2)
    assert "cannot hold the weights" in result.stderr
