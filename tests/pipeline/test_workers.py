"""However the work is shared out, the rows are the same."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pyarrow as pa
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support.commands import invoke, manifest, output_rows, read_jsonl, write_jsonl
from support.toy import ToyResolver

from decontext.dataset.resolutions import ResolutionStore
from decontext.dataset.shards import Shard
from decontext.engine import Engine, Item
from decontext.errors import RunError
from decontext.pipeline import shard
from decontext.pipeline.executors import local, resources
from decontext.pipeline.executors.handles import InProcess
from decontext.pipeline.executors.local import fitting_workers, local_pool
from decontext.pipeline.executors.pool import Roster
from decontext.pipeline.executors.ray import count_actors
from decontext.pipeline.executors.workers import ModelWorker
from decontext.pipeline.job import Job
from decontext.resolvers.whole import PassOn
from decontext.settings import Settings
from decontext.sources.open import SAMPLE
from decontext.sources.source import Columns, Source

ANSWERS = [row["answer"] for row in read_jsonl(SAMPLE / "train.jsonl")]
GROUPS = [list(map(Item, ANSWERS[start : start + 3])) for start in range(0, 12, 3)]


@pytest.fixture
def own(small):
    return ModelWorker(small._engine, keep_chains=True)


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    """So that one worker has more threads than each of two."""
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def rewrite(tmp_path_factory):
    """Gives groups to a pool, with an empty store."""

    def rewrite(pool, groups=GROUPS):
        with closing(ResolutionStore(resolver="", model_hash="", number_format="")) as store:
            store.open(tmp_path_factory.mktemp("store") / "file")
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


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"number_format": "int4"}, "in int4"), ({"code_hash": "old"}, "differs"), ({"model_hash": "old"}, "differs")],
)
def test_a_worker_unlike_the_others_gets_no_work(own, change, cause):
    roster = Roster([InProcess(own)], replace(own.facts(), **change))
    with pytest.raises(RunError, match=cause), roster.borrow():
        pytest.fail("it was lent")


def test_a_gpu_s_own_process_takes_over_from_the_parent(own, rewrite, expected, on_gpu, monkeypatch):
    monkeypatch.setattr(local, "model_devices", lambda *_: ["cpu"])
    with local_pool(own, 2, rows=0) as pool:
        wait([handle.ready for handle in pool._models.handles])
        assert rewrite(pool, GROUPS[:1]) == expected[:1]
        monkeypatch.setattr(own, "predict", lambda _: pytest.fail("the parent is still predicting"))
        assert rewrite(pool) == expected


def test_a_run_that_feeds_a_gpu_keeps_its_rows_in_order(tmp_path, toy, monkeypatch):
    rows = [{"answer": f"The pump{number} leaks. {'Yes. ' * (number * 7 % 11)}Fix it."} for number in range(50)]
    arguments = ["run", write_jsonl(tmp_path / "in.jsonl", rows), "--resolver", "toy", "--shard-rows", 12]
    invoke(*arguments, "--out", tmp_path / "cpu")
    monkeypatch.setattr(local, "gpus_of", lambda engine: ["cpu"])
    monkeypatch.setattr(Engine, "can_be_fed", property(lambda _: True, lambda *_: None), raising=False)
    monkeypatch.setattr(ToyResolver, "stages", PassOn(), raising=False)
    monkeypatch.setattr(ToyResolver, "predict", ToyResolver.resolve, raising=False)
    monkeypatch.setattr(shard, "_GPU_GROUP_ROWS", 5)
    invoke(*arguments, "--out", tmp_path / "gpu", "--workers", 2)
    assert manifest(tmp_path / "gpu") == manifest(tmp_path / "cpu")
    assert list(map(len, toy.seen[50:])) != list(map(len, toy.seen[:50]))


def test_later_shards_start_before_the_first_is_written_but_not_all_of_them(tmp_path):
    futures, read = [], []
    pool = SimpleNamespace(size=3, on_gpu=False, submit=lambda *_: futures.append(Future()) or futures[-1])

    def shards():
        for number in range(100):
            read.append(number)
            yield Shard(f"data/train-{number:05d}.parquet", "train", number, pa.table({"answer": ["Yes."]}))

    class Waits(shard.ShardRewriter):
        def _collect(self, first, groups):
            return first.name, len(read)

    source = Source(pa.schema({"answer": pa.string()}), Columns(), 100, list)
    job = Job(input=None, out=tmp_path, settings=Settings())
    rewriter = Waits(job=job, source=source, pool=pool, store=None, advance=print)
    assert next(rewriter.rewrite(shards())) == ("data/train-00000.parquet", 7)


@given(st.lists(st.integers(0, 200_000), max_size=20))
def test_a_gpu_s_groups_hold_each_text_once_and_longest_first(lengths):
    numbers = [number for group in shard.groups_by_length([Item("x" * n) for n in lengths]) for number in group]
    assert sorted(numbers) == list(range(len(lengths)))
    assert [lengths[number] for number in numbers] == sorted(lengths, reverse=True)


@pytest.fixture
def machine(monkeypatch):
    """Pretends to have this many cores and gigabytes, and that a loaded model takes one gigabyte."""

    def pretend(cores, memory, gpus=0, gpu_memory=80):
        monkeypatch.setattr(torch, "get_num_threads", lambda: cores)
        monkeypatch.setattr(local, "usable_cpus", lambda: cores)
        monkeypatch.setattr(local, "free_memory", lambda: memory * 2**30)
        monkeypatch.setattr(local, "own_memory", lambda: 2**30)
        monkeypatch.setattr(local, "_free_gpu_memory", lambda _: gpu_memory * 2**30)
        if gpus:
            monkeypatch.setattr(local, "gpus_of", lambda _: [f"cuda:{index}" for index in range(gpus)])

    return pretend


def test_workers_fit_the_cores_the_input_and_the_memory(own, toy, machine):
    machine(cores=8, memory=64)
    assert [fitting_workers(own.engine, rows) for rows in (10, 500, 10**6)] == [1, 3, 8]
    assert fitting_workers(Engine(Settings(resolver="toy")), 10**6) == 1
    machine(cores=8, memory=4)
    assert fitting_workers(own.engine, 10**6) == 3


def test_gpus_get_the_cores_as_feeders_or_as_workers_that_parse(own, machine, monkeypatch):
    machine(cores=16, memory=128, gpus=1)
    assert (fitting_workers(own.engine, 10**6), local.model_devices(["cuda:0"], 14, 10**6)) == (14, ["cuda:0"] * 2)
    assert local.model_devices(["cuda:0"], 14, 3000) == []
    machine(cores=96, memory=512, gpus=4)
    assert fitting_workers(own.engine, 10**6) == 64
    monkeypatch.setattr(own.engine, "can_be_fed", False)
    machine(cores=16, memory=128, gpus=1)
    assert fitting_workers(own.engine, 10**6) == 16
    machine(cores=16, memory=128, gpus=1, gpu_memory=6)
    assert (fitting_workers(own.engine, 10**6), local.model_devices(["cuda:0"], 14, 10**6)) == (4, [])


@pytest.mark.parametrize(
    ("files", "cpus", "gigabytes"),
    [
        ({}, 64, 100),
        ({"cpu.max": "max 100000", "memory.max": "max"}, 64, 100),
        ({"cpu.max": "150000 100000", "memory.max": 4 * 2**30}, 2, 3),
        (
            {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 1000, "memory/memory.limit_in_bytes": 2**63},
            64,
            100,
        ),
        (
            {"cpu/cpu.cfs_quota_us": 4000, "cpu/cpu.cfs_period_us": 1000, "memory/memory.limit_in_bytes": 2**33},
            4,
            7,
        ),
    ],
)
def test_a_container_s_limits_are_respected(tmp_path, monkeypatch, files, cpus, gigabytes):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(resources, "CONTROL_GROUP", tmp_path)
    monkeypatch.setattr(resources, "own_memory", lambda: 2**30)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=100 * 2**30))
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert (resources.usable_cpus(), resources.free_memory()) == (cpus, gigabytes * 2**30)


@pytest.mark.parametrize(
    ("cluster", "device", "workers", "asked"),
    [
        ({"CPU": 32, "GPU": 4}, "auto", None, (32, 4)),  # feeders need not be on a GPU's node
        ({"CPU": 32, "GPU": 4}, "cpu", None, (32, 0)),
        ({"CPU": 500, "GPU": 1}, "auto", None, (12, 1)),
        ({}, "auto", 100, (100, 0)),  # an empty head, which is to scale up
        ({"CPU": 4}, "cuda", 24, (24, 2)),
    ],
)
def test_what_is_asked_of_a_ray_cluster(cluster, device, workers, asked):
    assert count_actors(cluster, device, workers, rows=10**6) == asked


def test_a_worker_ends_with_a_parent_that_is_killed():
    script = """
import sys
from decontext.pipeline.executors.handles import Subprocess
worker = Subprocess(dict)
print(worker.call("get", "key", "started"), flush=True)
sys.stdin.read()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline().strip() == b"started"
        children = psutil.Process(parent.pid).children()
        parent.kill()
        parent.communicate(timeout=120)  # the pipe closes once every process that holds it has ended
    assert children


def test_a_plain_run_and_its_feeders_import_no_more_than_they_need(tmp_path):
    script = """
import os, sys
import decontext.pipeline.executors.workers, decontext.resolvers.windowed.predictions
from decontext.cli.main import app
assert not {"torch", "pyarrow"} & set(sys.modules)
os.environ.pop("OMP_WAIT_POLICY", None)
app(sys.argv[1:], standalone_mode=False)
assert os.environ["OMP_WAIT_POLICY"] == "PASSIVE"
assert not {"datasets", "spacy", "py7zr", "openpyxl", "ray", "transformers"} & set(sys.modules)
"""
    source = write_jsonl(tmp_path / "in.jsonl", [{"answer": ANSWERS[0]}])
    flags = ["run", str(source), "--model", "small", "--out", str(tmp_path / "out")]
    subprocess.run([sys.executable, "-c", script, *flags], check=True)
    assert manifest(tmp_path / "out")["finished"]


@pytest.mark.parametrize(("flags", "read"), [([], 1), (["--keep-chains"], 2), (["--mode", "coreference"], 2)])
def test_a_text_that_cannot_change_is_not_resolved(tmp_path, toy, flags, read):
    texts = ["The pump has a bit of grit. Fix the pump.", "The pump leaks. It’s old."]
    source = write_jsonl(tmp_path / "in.jsonl", [{"answer": text} for text in texts])
    invoke("run", source, "--resolver", "toy", "--out", tmp_path / "out", *flags)
    assert toy.seen == texts[-read:]
    assert output_rows(tmp_path / "out")[0]["answer"] == texts[0]
