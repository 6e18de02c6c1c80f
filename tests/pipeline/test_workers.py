"""However the work is shared out, the rows are the same."""

import multiprocessing
from contextlib import closing

import pytest
import torch
from support.commands import invoke, manifest, output_rows, read_jsonl, write_jsonl

from decontext.engine import Engine
from decontext.errors import RunError
from decontext.pipeline.executors import local as crew
from decontext.pipeline.executors.local import Crew, fitting_workers
from decontext.pipeline.rows import Treatment
from decontext.settings import Settings
from decontext.sources.open import SAMPLE

ANSWERS = [row["answer"] for row in read_jsonl(SAMPLE / "train.jsonl")]
GROUPS = [[(text, None) for text in ANSWERS[start : start + 4]] for start in range(0, 24, 4)]


@pytest.fixture(scope="module")
def engine(small):
    return small._engine


@pytest.fixture(autouse=True)
def two_threads():
    """So that one worker has more threads than each of two."""
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def treatment(engine):
    return Treatment(engine.rules, None, flatten=False, keep_chains=True)


def test_a_run_with_workers_writes_the_same_files(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"answer": text} for text in [*ANSWERS, None, ANSWERS[0]]])
    for workers in (1, 2):
        flags = ["--model", "small", "--shard-rows", 40, "--workers", workers, "--device", "cpu"]
        invoke("run", source, "--out", tmp_path / str(workers), *flags)
    assert manifest(tmp_path / "1") == manifest(tmp_path / "2")
    assert not multiprocessing.active_children()


def test_another_process_gives_the_same_outcomes_and_its_death_is_reported(engine, treatment):
    threads = torch.get_num_threads()
    with closing(Crew(engine, treatment, 2)) as team:
        expected = list(Crew(engine, treatment, 1).map(GROUPS))
        assert list(team.map(GROUPS)) == expected
        (process,) = multiprocessing.active_children()
        # A lane takes work only once it has loaded its model.
        while team._children[0]._building is not None:
            list(team.map(GROUPS[:1]))
        assert list(team.map(GROUPS)) == expected
        process.kill()
        with pytest.raises(RunError, match="died"):
            list(team.map(GROUPS))
    assert torch.get_num_threads() == threads


def test_helpers_that_feed_a_device_give_the_same_outcomes(engine, treatment, monkeypatch):
    expected = list(Crew(engine, treatment, 1).map(GROUPS))
    monkeypatch.setattr(crew, "gpus_of", lambda engine: ["cpu"])
    monkeypatch.setattr(engine, "read", lambda *_: pytest.fail("the device's process did a helper's work"))
    with closing(Crew(engine, treatment, 2)) as team:
        assert list(team.map(GROUPS)) == expected


def test_a_text_that_fails_on_the_device_fails_alone(engine, treatment, monkeypatch):
    resolver, find = engine.loaded.resolver, engine.loaded.resolver.find
    monkeypatch.setattr(crew, "gpus_of", lambda engine: ["cpu"])
    monkeypatch.setattr(resolver, "find", lambda texts, **how: [1 / len(t.source[1:]) for t in texts] and find(texts))
    with closing(Crew(engine, treatment, 2)) as team:
        (outcomes,) = team.map([[("x", None), ("The pump leaks. Fix it.", None)]])
    assert [outcome.failure is None for outcome in outcomes] == [False, True]


def test_workers_fit_the_cores_and_the_input(engine, toy, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 8)
    assert [fitting_workers(engine, rows) for rows in (10, 500, 10**6)] == [1, 3, 8]
    assert fitting_workers(Engine(Settings(resolver="toy")), 10**6) == 1


@pytest.mark.parametrize(("flags", "read"), [([], 1), (["--keep-chains"], 2), (["--mode", "coreference"], 2)])
def test_a_text_that_cannot_change_is_not_resolved(tmp_path, toy, flags, read):
    texts = ["The pump has a bit of grit. Fix the pump.", "The pump leaks. It’s old."]
    source = write_jsonl(tmp_path / "in.jsonl", [{"answer": text} for text in texts])
    invoke("run", source, "--resolver", "toy", "--out", tmp_path / "out", *flags)
    assert toy.seen == texts[-read:]
    assert output_rows(tmp_path / "out")[0]["answer"] == texts[0]
