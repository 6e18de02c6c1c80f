import datasets
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.commands import invoke, manifest, output_rows
from support.selection import records, run

from decontext.dataset import folder
from decontext.selection.pools import Pool, _descending, fill_pools, text_hash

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
        if "train" in path.name:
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


@pytest.mark.parametrize(("right", "wrong"), [("TRUE", "false"), ("yes", ""), (True, False), (2.0, -1), ("1", "0")])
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
def test_refusals(tmp_path, change, message):
    rows = [row | change if change else {"answer": row["answer"]} for row in records()]
    assert message in run(tmp_path, "--pool-size", 3, rows=rows, status=2).output


def test_copies_are_no_negatives():
    questions = [Pool(key, question, [key], []) for key, question in zip("abcd", ["why", "why", "", "?"], strict=True)]
    text_hashes = dict(zip("abcd", map(text_hash, "xyxz"), strict=True))
    assert next(fill_pools(questions, text_hashes, 9)).candidate_ids == ["d", "a"]


@given(st.lists(st.integers(0, 4), min_size=1), st.integers(1, 9))
def test_the_lazy_order_is_the_stable_one(scores, likely):
    assert list(_descending(np.array(scores), likely)) == sorted(range(len(scores)), key=lambda i: -scores[i])
