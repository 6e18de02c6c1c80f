"""However the work is shared out, the rows are the same."""

import multiprocessing
from concurrent.futures import wait
from contextlib import closing

import pytest
import torch
from support.commands import invoke, manifest, output_rows, read_jsonl, write_jsonl

from decontext.dataset.resolutions import ResolutionStore
from decontext.engine import Engine, Item
from decontext.errors import RunError
from decontext.pipeline.executors import local
from decontext.pipeline.executors.local import fitting_workers, local_pool
from decontext.pipeline.executors.workers import ModelWorker
from decontext.settings import Settings
from decontext.sources.open import SAMPLE

ANSWERS = [row["answer"] for row in read_jsonl(SAMPLE / "train.jsonl")]
GROUPS = [list(map(Item, ANSWERS[start : start + 3])) for start in range(0, 12, 3)]


@pytest.fixture
def own(small):
    return ModelWorker(small._engine, keep_chains=True)


@pytest.fixture(autouse=True)
def two_threads():
    """So that one worker has more threads than each of two."""
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def rewrite(tmp_path_factory):
    """Gives groups to a pool, with an empty store."""

    def rewrite(pool, groups=GROUPS):
        with closing(ResolutionStore(tmp_path_factory.mktemp("store") / "file")) as store:
            futures = [pool.submit(group, store) for group in groups]
            wait(futures)
            return [future.result() for future in futures]

    return rewrite


@pytest.fixture
def expected(own, rewrite):
    with local_pool(own, 1, rows=0) as pool:
        return rewrite(pool)


@pytest.fixture
def on_gpu(monkeypatch):
    monkeypatch.setattr(local, "gpus_of", lambda engine: ["cpu"])


def test_a_run_with_workers_writes_the_same_files(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"answer": text} for text in [*ANSWERS[:20], None, ANSWERS[0]]])
    for workers in (1, 2):
        flags = ["--model", "small", "--shard-rows", 4, "--workers", workers, "--device", "cpu"]
        invoke("run", source, "--out", tmp_path / str(workers), *flags)
    assert manifest(tmp_path / "1") == manifest(tmp_path / "2")
    assert not multiprocessing.active_children()


def test_another_process_gives_the_same_results_and_its_death_is_reported(own, rewrite, expected):
    with local_pool(own, 2, rows=0) as pool, pool._workers.borrow() as busy:
        assert busy.worker is own
        assert rewrite(pool) == expected
        (process,) = multiprocessing.active_children()
        process.kill()
        with pytest.raises(RunError, match="died"):
            rewrite(pool)
    assert torch.get_num_threads() == 2


def test_feeders_give_the_same_results_and_a_dead_one_is_reported(own, rewrite, expected, on_gpu, monkeypatch):
    monkeypatch.setattr(own.rewriter, "open", lambda *_: pytest.fail("the model's process did a feeder's work"))
    with local_pool(own, 2, rows=0) as pool:
        assert rewrite(pool) == expected
        for process in multiprocessing.active_children():
            process.kill()
        with pytest.raises(RunError, match="died"):
            rewrite(pool)


def test_a_text_that_fails_on_the_device_fails_alone(own, rewrite, on_gpu, monkeypatch):
    predict = own.engine.predict
    monkeypatch.setattr(own.engine, "predict", lambda texts: [t.words.starts[1] for t in texts] and predict(texts))
    with local_pool(own, 2, rows=0) as pool:
        (results,) = rewrite(pool, [[Item("x"), Item("The pump leaks. Fix it.")]])
    assert [result.failure is None for result in results] == [False, True]


def test_workers_fit_the_cores_and_the_input(own, toy, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 8)
    assert [fitting_workers(own.engine, rows) for rows in (10, 500, 10**6)] == [1, 3, 8]
    assert fitting_workers(Engine(Settings(resolver="toy")), 10**6) == 1


@pytest.mark.parametrize(("flags", "read"), [([], 1), (["--keep-chains"], 2), (["--mode", "coreference"], 2)])
def test_a_text_that_cannot_change_is_not_resolved(tmp_path, toy, flags, read):
    texts = ["The pump has a bit of grit. Fix the pump.", "The pump leaks. It’s old."]
    source = write_jsonl(tmp_path / "in.jsonl", [{"answer": text} for text in texts])
    invoke("run", source, "--resolver", "toy", "--out", tmp_path / "out", *flags)
    assert toy.seen == texts[-read:]
    assert output_rows(tmp_path / "out")[0]["answer"] == texts[0]
