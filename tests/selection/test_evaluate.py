import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from support.commands import ROOT, invoke, write_jsonl
from support.selection import records, run

from decontext.selection.evaluate.measures import measure, paired_interval, wilcoxon
from decontext.selection.selectors import presets
from decontext.selection.selectors.networks import NETWORKS, States, power_means
from decontext.selection.selectors.trained import TrainedSelector
from decontext.selection.selectors.untrained import Embedder


@pytest.fixture
def evaluate(tmp_path, toy):
    def evaluate(*arguments, status=0):
        result = invoke("evaluate", *arguments, "--out", tmp_path / "out", "--json", status=status)
        return result.output if status else json.loads(result.stdout)

    return evaluate


def test_measures_on_worked_pools():
    scores = [[3, 1, 2], [1, 1, 1], [4, 3, 2, 1], [np.nan, 0]]
    correct = [[1, 0, 0], [1, 0, 0], [0, 1, 0, 1], [1, 0]]
    found = measure([np.array(row, dtype=float) for row in scores], [np.array(row, dtype=bool) for row in correct])
    np.testing.assert_allclose(found, [[1, 1, 1], [0, 1 / 3, 1 / 3], [0, 1 / 2, 1 / 2], [0, 1 / 2, 1 / 2]])


def test_the_interval_is_near_the_normal_one_and_seeds_widen_it():
    differences = np.array([[1] * 60 + [-1] * 40 + [0] * 300], dtype=float)
    reach = 1.96 * differences.std() / 20
    assert paired_interval(differences) == pytest.approx((0.05 - reach, 0.05 + reach), abs=0.005)
    assert paired_interval(differences + np.array([[-0.2], [0], [0.2]]))[0] < -0.1
    assert paired_interval(np.zeros((1, 5))) == (0, 0)


def test_wilcoxon():
    assert wilcoxon(np.arange(1.0, 7), np.zeros(6)) == pytest.approx(2 / 2**6)
    assert wilcoxon(np.ones(3), np.ones(3)) == 1


def test_power_means():
    found = power_means(
        torch.tensor([[1.0, 4, 9]]), torch.tensor([[True, True, False]]), torch.tensor([1.0, -1, 2, 0])
    )
    assert found[0].tolist() == pytest.approx([2.5, 1.6, 8.5**0.5, 2], abs=1e-2)


@pytest.mark.parametrize("name", NETWORKS)
def test_padding_changes_no_score(name):
    torch.manual_seed(0)
    network, question, answer = NETWORKS[name](6, 8), torch.randn(1, 7, 6), torch.randn(1, 9, 6)

    def score(extra):
        asked = States(question[:, : 3 + extra], torch.arange(3 + extra)[None] < 3)
        given = States(answer[:, : 5 + extra], torch.arange(5 + extra)[None] < 5)
        return network.match(network.encode(asked), network.encode(given))

    torch.testing.assert_close(score(0), score(4))


def test_best_sentence_gains_where_a_sentence_comes_to_stand_alone(tmp_path, evaluate, monkeypatch):
    words = sorted({word for row in records() for word in row["question"].split()})
    monkeypatch.setattr(Embedder, "embed", lambda _, texts: np.array([[w in t for w in words] for t in texts], float))
    out = run(tmp_path, "--pool-size", 9)
    best, whole = evaluate(out, "--selector", "best-sentence", "--selector", "sentence-bert", "--split", "all")
    assert (best["questions"], best["accuracy_original"], best["accuracy"], best["interval"]) == (
        60,
        0,
        100,
        [100, 100],
    )
    assert best["p"] < 1e-6
    assert (whole["accuracy_original"], whole["accuracy"], whole["p"]) == (100, 100, 1)
    assert (tmp_path / "out/evaluation.png").read_bytes().startswith(b"\x89PNG")


def test_embeddings_are_cached(tmp_path, evaluate, tiny_encoder, monkeypatch):
    arguments = [run(tmp_path), "--encoder", tiny_encoder]
    first = evaluate(*arguments)
    monkeypatch.delattr(Embedder, "_add")
    assert evaluate(*arguments) == first


@pytest.mark.parametrize(("name", "mine_each_step"), [("cnn", True), ("attentive-lstm", False), ("coala", False)])
def test_a_trained_selector_beats_chance_and_is_cached(tmp_path, evaluate, monkeypatch, name, mine_each_step):
    quick = replace(presets.PRESETS["cpu"][name], size=48, rate=3e-3, epochs=12, mine_each_step=mine_each_step)
    monkeypatch.setitem(presets.PRESETS["cpu"], name, quick)
    arguments = [run(tmp_path), "--selector", name, "--seeds", 2]
    (row,) = evaluate(*arguments)
    assert (row["seeds"], row["questions"]) == (2, 12)
    assert row["accuracy_original"] > 40  # chance is one in twelve
    fitted = []
    monkeypatch.setattr(TrainedSelector, "fit", lambda _, train, *rest: fitted.append(train.answers[0]))
    assert (evaluate(*arguments), fitted) == ([row], [])
    assert evaluate(*arguments, "--train-on", "rewritten")[0]["accuracy_original"] == row["accuracy_original"]
    assert ["It has" in text for text in fitted] == [False, False]


def test_a_grid_rewrites_inputs_resumes_and_merges(tmp_path, evaluate, toy):
    inputs = [write_jsonl(tmp_path / f"{n}.jsonl", list(records())[:count]) for n, count in (("a", 120), ("b", 60))]
    (tmp_path / "grid.toml").write_text("resolver = 'toy'\nrewriting = ['paper', 'default']\nselector = ['bm25']")
    rows = evaluate(*inputs, "--config", tmp_path / "grid.toml")
    assert [row["run"] for row in rows] == [f"{n}-toy-pronoun{end}" for n in "ab" for end in ("-paper", "")]
    assert [key for key in rows[0] if key.startswith("p_vs")] == ["p_vs_a-toy-pronoun"]
    toy.seen.clear()
    merged = evaluate(*inputs, "--config", tmp_path / "grid.toml", "--merge")
    assert [(row["rewriting"], row["questions"], row["edits"]) for row in merged] == [
        ("paper", 18, 90),
        ("default", 18, 90),
    ]
    assert toy.seen == []


@pytest.mark.parametrize("grid", sorted(ROOT.glob("pipelines/table-*.toml")), ids=lambda path: path.stem)
def test_the_shipped_grids_are_valid(tmp_path, evaluate, grid):
    flags = ["--resolver", "toy", "--selector", "bm25", "--plot", tmp_path / "plot.svg"]
    assert len(evaluate(write_jsonl(tmp_path / "qa.jsonl", records()), "--config", grid, *flags)) == 2


def test_the_table_and_the_plot_keep_a_name_as_text(tmp_path, toy):
    outs = [run(tmp_path, out="a $\\x$"), run(tmp_path, "--min-confidence", 1, out="b")]
    table = invoke("evaluate", *outs, "--selector", "bm25", "--out", tmp_path).stdout
    assert "a $\\x$  bm25" in table
    assert "Wilcoxon p" in table


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--selector", "cnn", "--split", "all"], "test alone"),
        (["--selector", "bm25", "--split", "other"], "Its splits are"),
        (["--mode", "pronoun"], "Add --resolver"),
        (["--plot", "plot.doc"], ".svg"),
        (["--encoder", "me/missing"], "Cannot load the encoder"),
    ],
)
def test_refusals(tmp_path, evaluate, flags, message):
    assert message in evaluate(run(tmp_path), *flags, status=2)
