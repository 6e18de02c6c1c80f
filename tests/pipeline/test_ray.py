"""A real Ray cluster on loopback."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.commands import COMMAND, invoke, manifest, read_jsonl, spawn, write_jsonl

from decontext.sources.open import SAMPLE

pytest.importorskip("ray", reason="needs the extra `ray`")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the cluster's workers in /proc")

HEAD = """
import sys
from decontext.pipeline.executors.ray import connect
with connect(None) as ray:
    print(ray.get_runtime_context().gcs_address, flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or a busy machine starves the workers


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The arguments of a run, and the manifest that it gives without Ray."""
    folder, answers = tmp_path_factory.mktemp("ray"), [row["answer"] for row in read_jsonl(SAMPLE / "train.jsonl")]
    source = write_jsonl(folder / "in.jsonl", [{"answer": f"{text} See {n}."} for n in range(3) for text in answers])
    arguments = ["run", str(source), "--model", "small", "--shard-rows", "12", "--device", "cpu"]
    invoke(*arguments, "--out", folder / "local", "--workers", 1)
    return [*arguments, "--engine", "ray"], manifest(folder / "local")


def descendants(pid):
    """Each process below this one, with its command line."""
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        try:
            found = {child: Path(f"/proc/{child}/cmdline").read_text() for child in children.read_text().split()}
        except OSError:  # it has just ended
            continue
        for child, command in found.items():
            yield int(child), command
            yield from descendants(child)


def test_a_cluster_of_its_own_gives_the_files_of_a_local_run(run, tmp_path):
    arguments, expected = run
    spawn(*arguments, "--out", tmp_path, "--workers", 1)
    assert manifest(tmp_path) == expected


def test_a_killed_worker_loses_and_repeats_nothing(run, tmp_path):
    arguments, expected = run
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HEAD], **pipes) as head:
        address = head.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        assert not [command for _, command in descendants(head.pid) if "dashboard.py" in command]
        flags = ["--ray-address", address, "--out", str(tmp_path), "--workers", "1"]
        with subprocess.Popen([*COMMAND, *arguments, *flags]) as driver:
            while len(list(tmp_path.glob("data/*.parquet"))) < 2 and driver.poll() is None:
                time.sleep(0.01)
            (worker,) = (pid for pid, command in descendants(head.pid) if command.startswith("ray::Host"))
            os.kill(worker, signal.SIGKILL)
            assert len(list(tmp_path.glob("data/*.parquet"))) < len(expected["shard_hashes"])
    assert driver.returncode == 0
    assert manifest(tmp_path) == expected


def test_an_address_needs_the_engine():
    assert "--engine ray" in invoke("run", "--ray-address", "auto", status=2).stderr
