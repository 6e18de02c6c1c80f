import datasets
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import invoke, manifest, output_rows
from support.selection import records, run

from decontext.dataset import folder
from decontext.selection.pools import Pool, PoolFiller, text_hash
from decontext.selection.similar import QuestionIndex

pytestmark = pytest.mark.usefixtures("toy")


def pools(out):
    return output_rows(out, folder="pools")


def test_a_pool_holds_correct_answers_of_similar_questions_in_its_split(tmp_path):
    out = run(tmp_path, "--pool-size", 3)
    rows = {row["answer_id"]: row for row in records()}
    loaded = datasets.load_dataset(str(out), "pools")
    assert {split: len(found) for split, found in loaded.items()} == {"train": 36, "validation": 12, "test": 12}
    for pool in loaded["train"]:
        *others, own = (rows[key] for key in pool["candidate_ids"])
        assert (own["question_id"], [own["answer_id"]]) == (pool["question_id"], pool["answer_ids"])
        assert [(row["label"], row["split"], row["question"].split()[0]) for row in others] == [
            (1, "train", pool["question"].split()[0])
        ] * 2


def test_every_variant_gets_the_same_pools(tmp_path):
    first = run(tmp_path, "--pool-size", 5)
    assert pools(first) == pools(run(tmp_path, "--pool-size", 5, "--min-confidence", 1, out="other"))


def test_pools_are_added_replaced_and_kept_without_rewriting_again(tmp_path, toy):
    out = run(tmp_path)
    toy.seen.clear()
    for flags, size in ((["--pool-size", 5], 5), (["--pool-size", 3], 3), ([], 3)):
        run(tmp_path, *flags)
        assert {len(pool["candidate_ids"]) for pool in pools(out)} == {size}
        assert manifest(out)["pools"]["size"] == size
    assert toy.seen == []


def test_pools_that_were_cut_short_never_pass_for_whole(tmp_path, monkeypatch):
    write = folder.write_shard

    def fail_on_train(path, *rest):
        if path.parent.name == "pools" and "train" in path.name:
            raise OSError("No space left on device")
        write(path, *rest)

    monkeypatch.setattr(folder, "write_shard", fail_on_train)
    run(tmp_path, "--pool-size", 3, status=1)
    assert "has not finished" in invoke("export", tmp_path / "run", status=2).output
    assert pools(run(tmp_path)) == []


def test_top_voted_serves_only_where_nothing_is_accepted(tmp_path):
    rows = [row | {"label": row["label"] if row["question_id"] == "q5" else None} for row in records()]
    chosen = {
        p["question_id"]: p["answer_ids"] for p in pools(run(tmp_path, "--pool-size", 3, "--top-voted", rows=rows))
    }
    assert [chosen[key] for key in ("q0", "q1", "q2", "q5")] == [["a0"], ["a1"], ["b2"], ["a5"]]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("TRUE", "false"), ("yes", ""), (True, False), (2.0, -1), ("1", "0"), ("Relevant", "irrelevant")],
)
def test_labels_as_people_write_them(tmp_path, right, wrong):
    rows = [row | {"label": right if row["label"] else wrong} for row in records()]
    assert {key[0] for pool in pools(run(tmp_path, "--pool-size", 3, rows=rows)) for key in pool["answer_ids"]} == {
        "a"
    }


def test_without_labels_or_ids_every_row_is_correct_and_named_by_its_place(tmp_path):
    rows = [{"question": row["question"], "answer": row["answer"]} for row in records()]
    assert pools(run(tmp_path, "--pool-size", 4, rows=rows))[1]["answer_ids"] == ["train-2", "train-3"]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"label": 0}, "--top-voted"), ({"label": "maybe"}, "'maybe' is neither"), (None, "--question-column")],
)
def test_refusals_come_before_any_work(tmp_path, toy, change, message):
    rows = [row | change if change else {"answer": row["answer"]} for row in records()]
    assert message in run(tmp_path, "--pool-size", 3, rows=rows, status=2).output
    assert (toy.seen, (tmp_path / "run").exists()) == ([], False)


@pytest.mark.parametrize(("column", "flags"), [("label", []), ("score", ["--top-voted"])])
def test_one_bad_value_at_the_end_is_found_before_any_work(tmp_path, toy, column, flags):
    rows = [row | {column: str(row[column])} for row in records()] * 5
    rows[-1] = rows[-1] | {column: "perhaps"}
    assert f"{column!r}, 'perhaps' is neither" in run(tmp_path, "--pool-size", 3, *flags, rows=rows, status=2).output
    assert toy.seen == []


def test_copies_are_no_negatives():
    questions = [Pool(key, question, [key], []) for key, question in zip("abcd", ["why", "why", "", "?"], strict=True)]
    text_hashes = dict(zip("abcd", map(text_hash, "xyxz"), strict=True))
    assert PoolFiller(questions, text_hashes, 9).fill(questions[0]).candidate_ids == ["d", "a"]


def test_the_nearest_questions_share_rare_words_and_ties_keep_their_order():
    questions = [
        "How do I brew?",
        "Pump noise",
        "VALVE noise",
        "Pump leak",
        "Hose noise",
        "How do I fix a valve leak?",
    ]
    index = QuestionIndex(questions)
    assert list(index.nearest("How do I stop valve noise?", likely=1)) == [2, 5, 1, 4, 0, 3]
    long_question = " ".join(f"word{number}" for number in range(50)) + " leak"
    assert list(QuestionIndex([*questions, long_question]).nearest(long_question, likely=2))[:2] == [3, 5]


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.sampled_from(["pump", "leak", "the", "?", "é"])).map(" ".join), min_size=1), st.integers(1, 9)
)
def test_every_question_is_reached_once_in_the_same_order(questions, likely):
    first, second = (list(QuestionIndex(questions).nearest(questions[0], likely)) for _ in range(2))
    assert first == second
    assert sorted(first) == list(range(len(questions)))
