"""Each numbered folder holds what a release wrote in that format version. Never write one again: add the next."""

import shutil
from pathlib import Path

import pytest
from support.commands import invoke, output_rows

from decontext import Decontextualizer


@pytest.fixture(params=sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def test_a_model_gives_the_edits_that_it_gave(stored):
    rows = output_rows(stored / "run")
    results = Decontextualizer(model=stored / "model").pipe(row["answer_original"] for row in rows)
    assert [result.text for result in results] == [row["answer"] for row in rows]
    assert all(row["edits"] for row in rows)


def test_a_run_is_reported_and_exported(stored):
    invoke("report", stored / "run")
    invoke("export", stored / "run")
    assert "the pump" in (stored / "run/report.html").read_text(encoding="utf-8")
    assert len(output_rows(stored / "run/export", folder="pairs")) == 4


def test_a_run_that_lacks_a_shard_resumes(stored):
    before = [row["answer"] for row in output_rows(stored / "run")]
    (stored / "run/data/train-00001.parquet").unlink()
    flags = ["--model", stored / "model", "--out", stored / "run", "--shard-rows", 2, "--keep-chains"]
    assert "keeping 3 finished shards" in invoke("run", stored / "answers.jsonl", *flags).stderr
    assert [row["answer"] for row in output_rows(stored / "run")] == before
