"""What a finished run holds."""

import datasets
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.commands import invoke, manifest, output_rows, read_jsonl, replay, write_answers, write_jsonl
from support.reading import answer, dump, question

from decontext.markup import parse
from decontext.pipeline.splits import split_of


@pytest.fixture
def run(tmp_path, toy):
    def run(source, *flags, status=0):
        return invoke("run", source, "--resolver", "toy", "--out", tmp_path / "out", *flags, status=status)

    return run


def test_one_row_per_answer_in_order_with_every_column(tmp_path, run):
    result = run(write_answers(tmp_path / "qa.jsonl", 5, topic="pumps"), "--shard-rows", 2)
    rows = output_rows(tmp_path / "out")
    assert [row["id"] for row in rows] == list(range(5))
    assert rows[0] == {
        "id": 0,
        "answer": "The pump0 leaks. Fix the pump0.",
        "topic": "pumps",
        "answer_original": "The pump0 leaks. Fix it.",
        "edits": [
            {
                "start": 21,
                "end": 23,
                "text": "the pump0",
                "kind": "pronoun",
                "antecedent_start": 0,
                "antecedent_end": 9,
                "confidence": 0.9,
                "antecedent_in": "text",
            }
        ],
    }
    assert len(list((tmp_path / "out/data").iterdir())) == 3
    assert "5 (train 5)" in result.stdout
    assert "Fix [it -> the pump0]." in result.stdout


def test_the_default_folder_is_named_after_the_run(tmp_path, toy, monkeypatch):
    monkeypatch.chdir(tmp_path)
    invoke("run", write_answers(tmp_path / "my qa.jsonl", 1), "--resolver", "toy", "--mode", "coreference")
    assert manifest(tmp_path / "out/my-qa-toy-coreference")["format_version"] == 2


def test_another_answer_column_and_kept_chains(tmp_path, run):
    rows = [{"answer": "Left as it is.", "body": "The pump leaks. Fix it."}]
    run(write_jsonl(tmp_path / "qa.jsonl", rows), "--answer-column", "body", "--keep-chains")
    (row,) = output_rows(tmp_path / "out")
    assert list(row) == ["answer", "body", "body_original", "edits", "chains"]
    assert (row["answer"], row["body"]) == ("Left as it is.", "The pump leaks. Fix the pump.")
    assert [(mention["start"], mention["antecedent"]) for mention in row["chains"][0]["mentions"]] == [
        (0, None),
        (20, 0),
    ]


@pytest.mark.parametrize("column", ["edits", "answer_original"])
def test_an_input_with_one_of_our_columns_is_refused(tmp_path, run, column):
    assert column in run(write_answers(tmp_path / "qa.jsonl", 1, **{column: "mine"}), status=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flags", "idle"),
    [
        (["--keep-markup"], "--keep-markup"),
        (["--verbatim", "--max-words", 3], "--max-words"),
        (["--top-voted"], "--top-voted"),
        (["--reuse", "."], "--reuse"),
        (["--engine", "ray", "--device", "cuda:1"], "Ray"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(tmp_path, run, flags, idle):
    assert idle.lower() in run(write_answers(tmp_path / "qa.jsonl", 1), *flags, status=2).stderr.lower()
    assert not (tmp_path / "out").exists()


def test_a_table_without_a_header(tmp_path, run):
    (tmp_path / "qa.csv").write_text("1,The pump leaks. Fix it.\n2,Yes.\n")
    run(tmp_path / "qa.csv", "--no-header", "--answer-column", "column_2")
    assert [row["column_2"] for row in output_rows(tmp_path / "out")] == ["The pump leaks. Fix the pump.", "Yes."]


def test_the_summary_names_the_device_and_what_the_reader_noted(tmp_path, run):
    (tmp_path / "qa.csv").write_bytes("answer\nThe café’s pump leaks — fix it.\n".encode("cp1252"))
    summary = run(tmp_path / "qa.csv").stdout
    assert "Device    cpu, float32" in summary
    assert "1252" in summary


def test_a_dump_is_split_by_question_and_made_plain(tmp_path, run):
    body = "<p>The pump leaks. Fix it &amp; run <code>stop it</code>, then $it^2$.</p>\n"
    posts = [*map(question, range(60)), *(answer(100 + number, number // 2, body) for number in range(120))]
    (tmp_path / "Posts.xml").write_bytes(dump(*posts))
    run(tmp_path / "Posts.xml")
    splits = datasets.load_dataset(str(tmp_path / "out"))
    assert list(splits) == ["train", "validation", "test"]
    assert sum(map(len, splits.values())) == 120
    assert sum(len(set(rows["question_id"])) for rows in splits.values()) == 60
    assert splits["test"][0]["answer"] == "The pump leaks. Fix the pump & run stop it, then $it^2$."

    run(tmp_path / "Posts.xml", "--keep-markup", "--overwrite")
    row = output_rows(tmp_path / "out")[0]
    assert (row["answer_original"], row["answer"]) == (body, body.replace("Fix it", "Fix the pump"))


def test_a_question_keeps_its_split_in_every_release():
    ratios = (0.7, 0.15, 0.15)
    assert [split_of(key, ratios) for key in ("1", "2", "5")] == ["train", "validation", "test"]


@given(st.text())
def test_a_share_of_zero_gets_nothing(key):
    assert split_of(key, (0.5, 0, 0.5)) != "validation"
    assert split_of(key, (1, 0, 0)) == "train"


def test_split_ratios(tmp_path, run):
    source = write_answers(tmp_path / "qa.jsonl", 200)
    assert "80/10/10" in run(source, "--split-ratios", "80/20", status=2).stderr
    run(source, "--split-ratios", "50/0/50")
    splits = datasets.load_dataset(str(tmp_path / "out"))
    assert list(splits) == ["train", "test"]
    assert 70 < len(splits["test"]) < 130


def test_load_dataset_is_fresh_after_a_rerun(tmp_path, run):
    for count in (2, 3):
        run(write_answers(tmp_path / "qa.jsonl", count), "--overwrite")
        assert len(datasets.load_dataset(str(tmp_path / "out"))["train"]) == count


def test_odd_answers_each_give_a_row(tmp_path):
    long = "Check the pump and then clean it. " * 400
    texts = [None, "", " \n", "It", "Die Pumpe leckt. Sie ist alt.", "泵漏了。修好它。", "\0\u200b", "[SEP] <s>", long]
    source = write_jsonl(tmp_path / "qa.jsonl", [{"answer": text} for text in texts])
    invoke("run", source, "--model", "small", "--out", tmp_path / "out")
    rows = output_rows(tmp_path / "out")
    assert [row["answer_original"] for row in rows] == texts
    assert [row["answer"] for row in rows[:-1]] == texts[:-1]
    assert replay(long, rows[-1]["edits"]) == rows[-1]["answer"]
    assert manifest(tmp_path / "out")["statistics"]["rows_failed"] == 0


def test_a_failing_text_passes_through_and_is_listed(tmp_path, run, monkeypatch):
    monkeypatch.setattr(parse, "MAX_CHARACTERS", 100)
    rows = [{"id": number, "answer": f"The pump{number} leaks. Fix it."} for number in range(60)]
    rows[7]["answer"], rows[50]["answer"] = "The POISON leaks. Fix it.", "Long. " * 20
    result = run(write_jsonl(tmp_path / "qa.jsonl", rows), "--shard-rows", 25)
    written = output_rows(tmp_path / "out")
    assert [row["id"] for row in written if row["answer"] == row["answer_original"]] == [7, 50]
    poisoned, long = read_jsonl(tmp_path / "out/failures.jsonl")
    assert poisoned == {"split": "train", "row": 7, "id": "7", "reason": "RuntimeError: cannot digest this"}
    assert (long["row"], "the limit is 100" in long["reason"]) == (50, True)
    assert "2, passed through unchanged" in result.stdout


def test_common_failures_exit_non_zero(tmp_path, run):
    rows = [{"answer": f"{'POISON' * (number < 3)} it {number}"} for number in range(10)]
    assert "3 of 10 answers failed" in run(write_jsonl(tmp_path / "qa.jsonl", rows), status=1).stderr
    assert len(output_rows(tmp_path / "out")) == 10


@pytest.mark.parametrize("good", ['{"answer": "Yes."}', '{"answer": ["Yes."]}'])
def test_bad_rows_stop_the_run_before_any_work_or_are_set_aside(tmp_path, run, toy, good):
    (tmp_path / "qa.jsonl").write_text("\n".join([good, '{"answer": oops}', good]))
    assert "qa.jsonl, line 2" in run(tmp_path / "qa.jsonl", status=2).stderr
    assert not toy.seen
    run(tmp_path / "qa.jsonl", "--skip-bad-rows")
    (bad,) = read_jsonl(tmp_path / "out/bad-rows.jsonl")
    assert (bad["file"], bad["line"], bad["record"]) == ("qa.jsonl", 2, '{"answer": oops}')
    assert len(output_rows(tmp_path / "out")) == 2


def test_duplicates_are_resolved_once(tmp_path, run, toy):
    rows = [{"answer": f"The pump{number % 3} leaks. Fix it."} for number in range(200)]
    run(write_jsonl(tmp_path / "qa.jsonl", rows), "--shard-rows", 70)
    assert len(toy.seen) == 3
    assert all(row["edits"] for row in output_rows(tmp_path / "out"))


def test_given_chains_come_from_a_column(tmp_path):
    rows = [{"answer": "The pump leaks. Fix it.", "clusters": clusters} for clusters in ([[[0, 8], [20, 22]]], [])]
    invoke("run", write_jsonl(tmp_path / "qa.jsonl", rows), "--resolver", "given", "--out", tmp_path / "out")
    assert [row["answer"][16:] for row in output_rows(tmp_path / "out")] == ["Fix the pump.", "Fix it."]
    lacking = invoke("run", write_answers(tmp_path / "b.jsonl", 1), "--resolver", "given", status=2)
    assert "needs a column named clusters" in lacking.stderr


def test_the_card_gives_provenance_and_licence(tmp_path, run):
    (tmp_path / "Posts.xml").write_bytes(dump(answer(2, 1, ContentLicense="CC BY-SA 4.0")))
    run(tmp_path / "Posts.xml", "--site", "beer", "--model", "v7")
    _, front, body = (tmp_path / "out/README.md").read_text().split("---\n", 2)
    assert yaml.safe_load(front)["license"] == "cc-by-sa-4.0"
    for fact in ("The text was changed", "beer.stackexchange.com", "| Model hash | v7 |", "| Edits | 1 |", "| toy |"):
        assert fact in body
    assert str(tmp_path) not in body + (tmp_path / "out/decontext.json").read_text()


def test_users_text_stays_text_in_the_card_and_the_summary(tmp_path, run):
    column = "<b>x</b>|[a](b)\n# y"
    source = write_jsonl(tmp_path / "qa.jsonl", [{column: "The pump leaks. \x1b[2J Fix it."}])
    assert "\x1b" not in run(source, "--answer-column", column).stdout
    assert r"| \<b\>x\</b\>\|\[a\](b) \# y | the rewritten text |" in (tmp_path / "out/README.md").read_text()
