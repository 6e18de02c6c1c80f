"""The chunks that a run writes beside its rows."""

import datasets
import pytest
from support.commands import invoke, manifest, output_rows, write_jsonl
from support.reading import answer, dump, question

from decontext import Decontextualizer
from decontext.dataset.schema import CHUNK_SCHEMA, names_in_chunks

TEXT = "The pump{} leaks. Water runs all over. Fix it."


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(tmp_path, out, toy):
    def run(source, *flags, status=0):
        source = write_jsonl(tmp_path / "qa.jsonl", source) if isinstance(source, list) else source
        return invoke("run", source, "--resolver", "toy", "--out", out, *flags, status=status)

    return run


def answers(count):
    return [{"id": number, "question": f"Why {number}?", "answer": TEXT.format(number)} for number in range(count)]


def test_chunks_are_the_python_api_s_with_the_other_columns_of_their_rows(out, run):
    summary = run(answers(3), "--chunk-words", 4, "--shard-rows", 2).stdout
    rewriter = Decontextualizer("toy")
    expected = [
        {"id": row["id"], "question": row["question"]} | chunk.to_dict()
        for row in answers(3)
        for chunk in rewriter.chunk(row["answer"], title=row["question"], chunk_words=4)
    ]
    assert len(expected) == 9
    assert datasets.load_dataset(str(out), "chunks")["train"].to_list() == expected
    assert len(datasets.load_dataset(str(out))["train"]) == 3
    assert "Chunks    9" in summary


def test_a_column_that_is_named_like_a_chunk_s_is_kept_under_another_name(out, run):
    run([{"index": 7, "title": "Why?", "answer": TEXT}], "--chunk-words", 50, "--question-column", "title")
    (chunk,) = output_rows(out, folder="chunks")
    assert list(chunk) == ["source_index", "source_title", *CHUNK_SCHEMA.names]
    assert (chunk["source_index"], chunk["index"]) == (7, 0)
    assert names_in_chunks(["text", "source_text"]) == ["source_source_text", "source_text"]


def test_a_lost_file_of_chunks_is_made_again_and_another_size_needs_no_model(out, run, toy):
    run(answers(4), "--chunk-words", 4, "--shard-rows", 2)
    before = manifest(out)
    (out / "chunks/train-00001.parquet").write_bytes(b"cut short")
    assert "keeping 1 finished shard." in run(answers(4), "--chunk-words", 4, "--shard-rows", 2).stderr
    assert manifest(out) == before
    run(answers(4), "--chunk-words", 50, "--overwrite", "--reuse", out)
    assert (len(output_rows(out, folder="chunks")), len(toy.seen)) == (4, 4)


def test_a_shard_of_blank_texts_has_no_file_of_chunks(out, run):
    blank = [{"id": 8, "question": "Why?", "answer": None}, {"id": 9, "question": None, "answer": " "}]
    run([*blank, *answers(1)], "--chunk-words", 50, "--shard-rows", 2)
    assert list(datasets.load_dataset(str(out), "chunks")["train"]["id"]) == [0]


def test_a_dump_s_chunks_point_into_its_plain_text_and_keep_the_link(tmp_path, out, run):
    body = "<p>The pump leaks &amp; drips.</p>\n<p>Water runs all over.</p>"
    (tmp_path / "Posts.xml").write_bytes(dump(question(1), answer(2, 1, body)))
    run(tmp_path / "Posts.xml", "--chunk-words", 5, "--site", "beer")
    (row,), chunks = output_rows(out), output_rows(out, folder="chunks")
    own = [row["answer_original"][chunk["start"] : chunk["end"]] for chunk in chunks]
    assert own == ["The pump leaks & drips.", "Water runs all over."]
    assert {(chunk["url"], chunk["title"]) for chunk in chunks} == {(row["url"], row["question"])}


def test_each_document_is_read_in_its_own_markup(tmp_path, out, run):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.md").write_text("# Pumps\n\n## Care\n\nOil them weekly.\n")
    (tmp_path / "docs/b.html").write_text("<title>Valves</title><h2>Care</h2>Turn them daily.")
    run(tmp_path / "docs", "--chunk-words", 50)
    assert [(chunk["path"], chunk["title"], chunk["text"]) for chunk in output_rows(out, folder="chunks")] == [
        ("a.md", "Pumps > Care", "Oil them weekly."),
        ("b.html", "Valves > Care", "Turn them daily."),
    ]


def test_an_edit_may_paste_from_the_question(out, run):
    rows = [{"question": "Why does the pump leak?", "answer": "Just fix it."}]
    run(rows)
    assert output_rows(out)[0]["edits"] == []
    run(rows, "--context", "title", "--overwrite")
    (row,) = output_rows(out)
    (edit,) = row["edits"]
    assert (row["answer"], edit["antecedent_in"]) == ("Just fix the pump.", "context")
    assert row["question"][edit["antecedent_start"] : edit["antecedent_end"]] == "the pump"
