"""Nothing is lost to a stop, and nothing is mixed or overwritten."""

import errno
import json
import subprocess
import time

import pyarrow.parquet as pq
import pytest
from support.commands import COMMAND, invoke, manifest, output_rows, read_jsonl, spawn, write_answers, write_jsonl

from decontext.sources.open import SAMPLE
from decontext.support.files import locked


@pytest.fixture
def source(tmp_path):
    return write_answers(tmp_path / "qa.jsonl", 10)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(source, out, toy):
    return lambda *flags, status=0: invoke(
        "run", source, "--resolver", "toy", "--out", out, "--shard-rows", 3, *flags, status=status
    )


def stamps(out):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in out.glob("data/*.parquet")}


def contents(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_a_killed_run_resumes_to_the_files_of_an_undisturbed_one(tmp_path, out):
    answers = [row["answer"] for row in read_jsonl(SAMPLE / "train.jsonl")]
    rows = [{"answer": f"{text} See page {copy}."} for copy in range(4) for text in answers]
    arguments = ["run", str(write_jsonl(tmp_path / "many.jsonl", rows)), "--model", "small", "--shard-rows", "8"]
    with subprocess.Popen([*COMMAND, *arguments, "--out", str(out)], stderr=subprocess.DEVNULL) as process:
        while len(stamps(out)) < 2 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    kept = stamps(out)
    assert len(kept) >= 2
    assert not manifest(out)["finished"]

    assert "Resuming" in invoke(*arguments, "--out", out).stderr
    assert kept.items() <= stamps(out).items()
    invoke(*arguments, "--out", tmp_path / "undisturbed")
    assert contents(out) == contents(tmp_path / "undisturbed")


def test_ctrl_c_says_how_to_resume_and_no_work_is_repeated(source, out, run, toy):
    write_jsonl(
        source, [{"answer": f"The pump{number} leaks. Fix it. {'HALT' * (number == 7)}"} for number in range(10)]
    )
    toy.stop = KeyboardInterrupt()
    assert "same command again without --overwrite to resume" in run("--overwrite", status=130).stderr
    assert len(stamps(out)) == 2
    toy.stop = None
    run()
    assert len(toy.seen) == len(output_rows(out)) == 10


def test_a_full_disk_leaves_no_broken_shard(out, run, toy, monkeypatch):
    write = pq.ParquetWriter.write_table

    def write_until_full(writer, table, **options):
        write(writer, table, **options)
        if len(stamps(out)) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(pq.ParquetWriter, "write_table", write_until_full)
        message = run(status=1).stderr
    assert "No space left on device" in message
    assert "resume" in message
    assert len(list((out / "data").iterdir())) == 2
    run()
    assert [row["id"] for row in output_rows(out)] == list(range(10))
    assert len(toy.seen) == 10


def test_a_write_that_the_system_refuses_is_resumed(source, out):
    resource = pytest.importorskip("resource")
    arguments = ["run", source, "--model", "small", "--out", out]
    stopped = spawn(*arguments, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)))
    assert "resume" in stopped.stderr
    invoke(*arguments)
    assert len(output_rows(out)) == 10


def test_a_finished_run_is_not_done_again(out, run, toy):
    run()
    before = contents(out)
    run()
    assert contents(out) == before
    assert len(toy.seen) == 10


def test_a_damaged_shard_or_memo_is_made_again(out, run):
    run()
    before = contents(out)
    (out / "data/train-00001.parquet").write_bytes(b"cut short")
    (out / "data/train-00002.parquet").unlink()
    (out / ".decontext.memo").write_bytes(b"not a database" * 100)
    run()
    assert contents(out) == before


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--mode", "coreference"], "mode was 'pronoun' and is now 'coreference'"),
        (["--model", "other"], "the model has changed"),
        (["--min-confidence", "0.95"], "min_confidence"),
        (["--verbatim"], "verbatim"),
        (["--max-words", "3"], "max_words"),
        (["--markup", "html"], "markup"),
        (["--keep-chains"], "keep_chains"),
        (["--shard-rows", "4"], "shard_rows"),
        (["--split-ratios", "1/1/1"], "split_ratios"),
    ],
)
def test_a_changed_setting_is_refused(out, run, flags, cause):
    run()
    before = contents(out)
    message = run(*flags, status=2).stderr
    assert cause in message
    assert "--overwrite" in message
    assert contents(out) == before


def test_overwrite_removes_only_our_files(source, out, run):
    run()
    for name in ("notes.txt", "data/mine.parquet"):
        (out / name).write_text("mine")
    write_answers(source, 2)
    assert "the input has changed" in run(status=2).stderr
    run("--overwrite")
    assert sorted(path.name for path in (out / "data").iterdir()) == ["mine.parquet", "train-00000.parquet"]
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["README.md", "data/train-00000.parquet", "decontext.json"])
def test_someone_elses_file_is_never_replaced(out, run, name):
    (out / "data").mkdir(parents=True)
    (out / name).write_text("mine")
    assert name in run("--overwrite", status=2).stderr
    assert (out / name).read_text() == "mine"


def test_a_manifest_cannot_point_overwrite_at_other_files(source, out, run):
    run()
    (out / "decontext.json").write_text(json.dumps(manifest(out) | {"files": ["../qa.jsonl"]}))
    assert "damaged" in run("--overwrite", status=2).stderr
    assert source.exists()


def test_a_newer_format_is_refused(out, run):
    run()
    (out / "decontext.json").write_text(json.dumps(manifest(out) | {"format_version": 99}))
    assert "newer decontext" in run(status=2).stderr


def test_two_runs_cannot_share_a_folder(out, run):
    with locked(out):
        assert "Another decontext is working" in run(status=2).stderr
    run()


def test_the_output_cannot_overwrite_the_input(tmp_path, source, out, run):
    run()
    for name, target in ((tmp_path, tmp_path), (source, source), (out / "data", out)):
        refused = invoke("run", name, "--resolver", "toy", "--out", target, "--overwrite", status=2)
        assert "would overwrite the input" in refused.stderr


def test_an_input_that_changes_during_the_run_stops_it(source, out, run, toy, monkeypatch):
    resolve = toy.resolve
    monkeypatch.setattr(toy, "resolve", lambda texts: write_answers(source, 11) and resolve(texts))
    assert "changed during the run" in run(status=2).stderr
    assert not manifest(out)["finished"]
