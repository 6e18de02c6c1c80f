"""Each numbered folder holds what a release wrote in that format version. Never write one again: add the next."""

import json
import shutil
from pathlib import Path

import pytest
from support.commands import invoke, manifest, output_rows

from decontext import Decontextualizer
from decontext.dataset.manifest import FORMAT_VERSION

HERE = Path(__file__).parent


@pytest.fixture
def stored(request, tmp_path):
    return shutil.copytree(HERE / str(request.param), tmp_path / "stored")


def versions(*numbers):
    return pytest.mark.parametrize("stored", numbers, indirect=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def repeat_version_1(stored, *more, status=0):
    flags = ["--model", stored / "model", "--out", stored / "run", "--shard-rows", 2, "--keep-chains"]
    return invoke("run", stored / "answers.jsonl", *flags, *more, status=status)


@versions(1)
def test_a_model_gives_the_edits_that_it_gave(stored):
    rows = output_rows(stored / "run")
    results = Decontextualizer(model=stored / "model").pipe(row["answer_original"] for row in rows)
    assert [result.text for result in results] == [row["answer"] for row in rows]
    assert all(row["edits"] for row in rows)


@versions(*range(1, FORMAT_VERSION + 1))
def test_a_run_is_reported_exported_and_pushed(stored, hub):
    invoke("report", stored / "run")
    invoke("export", stored / "run")
    assert "the pump" in (stored / "run/report.html").read_text(encoding="utf-8")
    assert len(output_rows(stored / "run/export", folder="pairs")) == 4
    assert "Pushed to" in invoke("push", stored / "run", "me/stored").stdout


@versions(1)
def test_the_command_of_a_finished_run_leaves_it_as_it_is_and_may_add_pools(stored):
    before = contents(stored / "run")
    assert "4 in 4 answers" in repeat_version_1(stored).stdout
    assert contents(stored / "run") == before
    repeat_version_1(stored, "--pool-size", 2)
    assert {len(pool["candidate_ids"]) for pool in output_rows(stored / "run", folder="pools")} == {2}


@versions(1)
def test_an_unfinished_run_says_why_it_cannot_be_resumed(stored):
    run, answers = stored / "run", [row["answer"] for row in output_rows(stored / "run")]
    begun = {key: manifest(run)[key] for key in ("format_version", "version", "input", "model", "settings")}
    files = [".decontext.memo", "data/train-00000.parquet"]
    (run / "decontext.json").write_text(json.dumps(begun | {"finished": False, "files": files}))
    (run / ".decontext.memo").touch()
    for path in [run / "README.md", run / "data/train-00001.parquet", *run.glob("pools/*")]:
        path.unlink()
    before = contents(run)
    assert "begun by another version of decontext" in repeat_version_1(stored, status=2).stderr
    assert contents(run) == before
    repeat_version_1(stored, "--overwrite")
    assert [row["answer"] for row in output_rows(run)] == answers
    assert not (run / ".decontext.memo").exists()


@versions(2)
def test_stored_resolutions_serve_a_new_run(stored, toy, tmp_path):
    arguments = ["run", stored / "answers.jsonl", "--resolver", "toy", "--keep-chains", "--chunk-words", 3]
    invoke(*arguments, "--out", tmp_path / "new", "--reuse", stored / "run")
    assert not toy.seen
    assert output_rows(tmp_path / "new") == output_rows(stored / "run")
    carried = [
        [chunk["carried"] for chunk in output_rows(out, folder="chunks")] for out in (tmp_path / "new", stored / "run")
    ]
    assert carried[0] == carried[1]
    assert any(carried[0])


@versions(2)
def test_a_model_with_the_head_for_needs_gives_the_chunks_that_it_gave(stored):
    text = "Check the pump. Then check the hose. Check the valve."
    chunks = Decontextualizer(model=stored / "model").chunk(text, chunk_words=1)
    assert [chunk.text for chunk in chunks] == [text[:15], "Check the pump. Then check the hose.", "Check the valve."]
