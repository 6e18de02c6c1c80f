import random
import re
import runpy
import sys
import uuid

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.commands import ROOT, invoke, output_rows, read_jsonl, replay
from support.reading import read_pools
from support.selection import run

from decontext.dataset.shards import write_shard
from decontext.selection.choices import Layout, PoolOptions
from decontext.selection.corpus import Corpus
from decontext.selection.export import sizes
from decontext.selection.export.layouts import ExportSource
from decontext.selection.sentences import aligned_sentences


@pytest.fixture
def out(tmp_path, toy):
    return run(tmp_path, "--pool-size", 4)


def first(folder, layout):
    return datasets.load_dataset(str(folder), layout)["train"].to_list()


def test_the_layouts(out):
    invoke("export", out, "--negatives", 2)
    question, right = "pump leak help", "The pump is old. The pump has a leak."
    wrong = [right.replace("leak", fault) for fault in ("noise", "rust")]
    assert first(out / "export", "pairs")[0] == {"anchor": question, "positive": right}
    assert [list(row.values()) for row in first(out / "export", "triplets")[:2]] == [
        [question, right, w] for w in wrong
    ]
    assert [list(row.values()) for row in first(out / "export", "labelled-pairs")[:3]] == [
        [question, right, 1],
        *([question, text, 0] for text in wrong),
    ]
    listed = first(out / "export", "reranking")[0]
    assert (listed["query"], listed["positive"], listed["negative"][:2]) == (question, [right], wrong)
    sentence = first(out / "export", "sentences")[1]
    assert list(sentence.values()) == [
        "a0",
        "q0",
        1,
        "The pump has a leak.",
        "It has a leak.",
        17,
        31,
        question,
        None,
        None,
    ]


def test_a_dry_run_gives_the_sizes_and_writes_nothing(out, monkeypatch):
    assert "triplets        180 rows" in invoke("export", out, "--dry-run").stdout
    assert not (out / "export").exists()
    assert "triplets        180 rows" in invoke("export", out).stderr
    monkeypatch.setattr(sizes, "_SAMPLE", 20)
    table = pq.read_table(out / "export/triplets")
    written = sum(len(text) for column in table.columns for text in column.to_pylist())
    source = ExportSource(Corpus(out, PoolOptions()), rewritten=True, negatives=3)
    assert sizes.estimate(source, Layout.TRIPLETS) == (180, pytest.approx(written, rel=0.05))


def test_a_text_that_many_lists_hold_is_stored_once(tmp_path):
    generator = random.Random(0)
    texts = [generator.randbytes(1000).hex() for _ in range(2000)]
    table = pa.table({"negative": [generator.sample(texts, 100) for _ in range(200)]})
    write_shard(tmp_path / "lists.parquet", table, {})
    assert pq.read_table(tmp_path / "lists.parquet").to_pylist() == table.to_pylist()
    assert (tmp_path / "lists.parquet").stat().st_size < sum(map(len, texts))


def test_sentences_are_split_as_chunks_are_and_keep_their_credit(tmp_path, toy):
    text = "Ask Dr. Lee about the pump.\n\n```\nx = 1. Y = 2\n```\n\n1. Fix it."
    credit = {"question": "Why?", "Link": "https://example.org/a/1", "licence": "CC0"}
    out = run(tmp_path, rows=[{"answer": text} | credit])
    invoke("export", out, "--layout", "sentences")
    rows = output_rows(out / "export", folder="sentences")
    assert [row["sentence"] for row in rows] == [*text.split("\n\n")[:2], "1. Fix the pump."]
    assert {(row["question"], row["url"], row["license"]) for row in rows} == {tuple(credit.values())}


def test_answers_that_were_rewritten_under_their_questions_are_warned_of(tmp_path, out):
    leaky = run(tmp_path, "--context", "title", out="leaky")
    evaluate = ["evaluate", "--selector", "bm25", "--out", tmp_path]
    warned = [
        "--context none" in invoke(*command).stderr
        for command in (
            ["export", leaky, "--dry-run"],
            [*evaluate, leaky],
            ["export", leaky, "--dry-run", "--original"],
            ["export", leaky, "--dry-run", "--layout", "sentences"],
            ["export", out, "--dry-run"],
        )
    ]
    assert warned == [True, True, False, False, False]


def test_beir_reads_back(out):
    invoke("export", out, "--layout", "beir", "--original")
    assert {"_id": "a0", "title": "", "text": "The pump is old. It has a leak."} in read_jsonl(
        out / "export/beir/corpus.jsonl"
    )
    assert {split: len(rows) for split, rows in read_pools(out / "export/beir").items()} == {
        "train": 36,
        "validation": 12,
        "test": 12,
    }


def test_a_beir_input_gets_negatives(tmp_path, out):
    invoke("export", out, "--layout", "beir", "--original")
    invoke("run", out / "export/beir", "--resolver", "toy", "--out", tmp_path / "again", "--pool-size", 4)
    invoke("export", tmp_path / "again", "--layout", "triplets")
    invoke("export", out)
    assert first(tmp_path / "again/export", "triplets") == first(out / "export", "triplets")


def test_an_export_replaces_only_an_export(out):
    invoke("export", out)
    (out / "export/notes.txt").write_text("mine")
    invoke("export", out, "--layout", "pairs")
    kept = {path.parent.name for path in (out / "export").rglob("[!.]*") if path.is_file()}
    assert (kept, (out / "export/notes.txt").read_text()) == ({"export", "pairs"}, "mine")
    assert "holds a run" in invoke("export", out, "--out", out, status=2).output
    assert "is an export" in invoke("export", out / "export", status=2).output
    assert "holds an export" in run(out.parent, out="run/export", status=2).output
    assert len(output_rows(out)) == 120


def test_without_questions_only_sentences_are_exported(tmp_path, toy):
    out = run(tmp_path, rows=[{"answer": "The pump leaks. Fix it."}, {"answer": None}])
    assert re.match(r"sentences +2 rows, 0.0 MB on disk\nOutput", invoke("export", out).stdout)
    assert "--question-column" in invoke("export", out, "--layout", "pairs", status=2).output


def test_a_run_and_its_export_share_a_repository(out, hub):
    repo = f"me/qa-{uuid.uuid4().hex[:8]}"
    invoke("export", out, "--push", repo)
    invoke("push", out, repo)
    assert "export/beir/qrels/dev.tsv" in hub.repositories[repo].files
    assert first(repo, "triplets") == first(out / "export", "triplets")
    invoke("export", out, "--layout", "pairs", "--push", repo)
    assert {name.split("/")[1] for name in hub.repositories[repo].files if name.startswith("export/")} == {
        "pairs",
        "decontext.json",
    }
    assert len(first(repo, None)) == 72


def test_the_example_trains_a_model_on_an_export(tmp_path, out, tiny_encoder, monkeypatch, capsys):
    invoke("export", out)
    arguments = [out / "export", tmp_path / "model", "--encoder", tiny_encoder, "--epochs", 12, "--rate", 3e-3]
    monkeypatch.setattr(sys, "argv", ["example", *map(str, arguments)])
    runpy.run_path(str(ROOT / "examples/train_retriever.py"), run_name="__main__")
    before, after = map(float, re.findall(r"MRR (?:before|after): ([\d.]+)", capsys.readouterr().out))
    assert after > before
    assert (tmp_path / "model/modules.json").exists()


@given(st.lists(st.sampled_from(["It", "pump", ".", "?", " ", "\n", "'s", "é"])), st.randoms())
def test_sentences_hold_the_whole_text_and_every_edit(pieces, generator):
    text = " ".join(pieces)
    bounds = [(match.start(), match.end()) for match in re.finditer(r"\S+(?:\s+It)?", text)]
    edits = [{"start": a, "end": b, "text": "the fan"} for a, b in bounds if generator.random() < 0.4]
    sentences = list(aligned_sentences(text, edits))
    assert replay(text, [{"start": a, "end": b, "text": new} for a, b, new in sentences]) == replay(text, edits)
    assert [word for a, b, _ in sentences for word in text[a:b].split()] == text.split()
