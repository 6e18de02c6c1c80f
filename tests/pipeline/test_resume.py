"""Nothing is lost to a stop, and nothing is mixed or overwritten."""

import errno
import json
import subprocess
import time
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
import torch
from support.commands import COMMAND, invoke, manifest, output_rows, read_jsonl, spawn, write_answers, write_jsonl

from decontext.dataset.folder import RESOLUTIONS
from decontext.errors import RunError
from decontext.pipeline.executors import workers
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
    """Every file but the stored resolutions, whose bytes depend on the order of the work."""
    files = (path for path in out.rglob("*") if path.is_file() and path.name != RESOLUTIONS)
    return {path.relative_to(out): path.read_bytes() for path in files}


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


def halt_at_the_last_row(source):
    texts = [f"The pump{number} leaks. Fix it." for number in range(9)]
    write_jsonl(source, [{"answer": text} for text in [*texts, "HALT it"]])


def flip_a_byte(path, place):
    data = bytearray(path.read_bytes())
    data[place] ^= 0xFF
    path.write_bytes(data)


def test_a_shard_that_is_lost_or_damaged_anywhere_is_made_again(out, run, toy):
    run()
    before = contents(out)
    flip_a_byte(out / "data/train-00000.parquet", 40)  # its footer still reads
    (out / "data/train-00001.parquet").write_bytes(b"cut short")
    (out / "data/train-00002.parquet").unlink()
    assert "keeping 1 finished shard." in run().stderr
    assert contents(out) == before
    assert len(toy.seen) == 10


def test_an_unfinished_run_s_shards_are_checked_too(source, out, run, toy):
    halt_at_the_last_row(source)
    toy.stop = KeyboardInterrupt()
    run(status=130)
    sound = (out / "data/train-00000.parquet").read_bytes()
    flip_a_byte(out / "data/train-00000.parquet", 40)
    toy.stop = None
    run()
    assert (out / "data/train-00000.parquet").read_bytes() == sound


@pytest.mark.parametrize("place", [0, 4096, 8192, 8100], ids=["header", "table", "index", "value"])
def test_damaged_resolutions_are_made_again(out, run, place):
    run()
    before = contents(out)
    flip_a_byte(out / RESOLUTIONS, place)
    for number in range(3):
        (out / f"data/train-0000{number}.parquet").unlink()
    run()
    assert contents(out) == before


@pytest.mark.parametrize("damage", [b"", b"{", b'{"format_version": 2}', b"\xff\x00", None])
def test_overwrite_recovers_from_a_damaged_or_lost_manifest(out, run, toy, damage):
    run()
    before = contents(out)
    (out / "decontext.json").unlink() if damage is None else (out / "decontext.json").write_bytes(damage)
    assert f"--overwrite, adding --reuse {out}" in run(status=2).stderr
    run("--overwrite", "--reuse", out)
    assert contents(out) == before
    assert len(toy.seen) == 10


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"code_hash": "other"}, "another version of decontext"), ({"number_format": "int4"}, "would be in int4")],
)
def test_shards_of_other_rules_or_number_formats_never_mix(out, run, monkeypatch, change, reason):
    run()
    facts = workers.ModelWorker.facts
    monkeypatch.setattr(workers.ModelWorker, "facts", lambda worker: replace(facts(worker), **change))
    before = contents(out)
    assert "finished already" in run().stderr
    assert contents(out) == before
    (out / "data/train-00001.parquet").unlink()
    before = contents(out)
    assert reason in run(status=2).stderr
    assert contents(out) == before


@pytest.mark.parametrize(
    "fault",
    [
        MemoryError(),
        torch.OutOfMemoryError("CUDA out of memory"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory"),
        OSError(errno.EIO, "Input/output error"),
        RunError("The scores are not numbers"),
    ],
)
def test_a_fault_of_the_machine_stops_the_run(source, out, run, toy, fault):
    halt_at_the_last_row(source)
    toy.stop = fault
    assert "to resume" in run(status=1).stderr
    assert not manifest(out)["finished"]
    toy.stop = None
    run()
    assert (manifest(out)["statistics"]["rows_failed"], len(toy.seen)) == (0, 10)


def test_a_device_that_fails_from_some_batch_on_stops_the_run(out, run, toy, monkeypatch):
    resolve = toy.resolve

    def resolve_until_lost(texts):
        if len(toy.seen) >= 6:
            raise RuntimeError("an illegal memory access was encountered")
        return resolve(texts)

    with monkeypatch.context() as patch:
        patch.setattr(toy, "resolve", resolve_until_lost)
        assert "fails on any text: RuntimeError: an illegal" in run(status=1).stderr
    assert len(stamps(out)) == 2
    run()
    assert all(row["edits"] for row in output_rows(out))


def test_a_resume_tries_the_failed_rows_again_and_only_those(source, out, run, toy):
    texts = [f"The pump{number} leaks. Fix it." for number in range(9)]
    write_jsonl(source, [{"answer": text} for text in [*texts[:4], "The HALT leaks. Fix it.", *texts[4:]]])
    toy.stop = ValueError("just this once")
    run()
    assert [failure["row"] for failure in read_jsonl(out / "failures.jsonl")] == [4]
    toy.stop, toy.seen = None, []
    run()
    assert toy.seen == ["The HALT leaks. Fix it."]
    assert all(row["edits"] for row in output_rows(out))
    assert not (out / "failures.jsonl").exists()


def test_a_bad_device_is_refused_before_any_row(tmp_path, out):
    source = write_answers(tmp_path / "given.jsonl", 2, clusters=[])
    refused = invoke("run", source, "--resolver", "given", "--device", "gpu", "--out", out, status=2)
    assert "Unknown device" in refused.stderr
    assert not out.exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--mode", "coreference"], "mode was 'pronoun' and is now 'coreference'"),
        (["--model", "other"], "the model has changed"),
        (["--min-confidence", "0.95"], "min_confidence"),
        (["--verbatim"], "verbatim"),
        (["--max-words", "3"], "max_words"),
        (["--markup", "html"], "markup"),
        (["--scope", "sentence"], "scope"),
        (["--context", "title"], "context"),
        (["--chunk-words", "50"], "chunk_words"),
        (["--limit", "4"], "limit"),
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
    assert (f"--reuse {out}" in message) == ("--model" not in flags)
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
    assert "damaged" in run(status=2).stderr
    run("--overwrite")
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
