"""A text goes through the model once, and what is stored of it gives a fresh run's rows."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.commands import invoke, manifest, output_rows, write_answers

from decontext.dataset.folder import RESOLUTIONS
from decontext.dataset.packing import pack, unpack
from decontext.resolution import Chain, Mention, Need, Resolution, Token


def some(items):
    return st.lists(items, max_size=5).map(tuple)


OFFSETS, NAMES = st.integers(0, 2_000_000), st.sampled_from(["NN", "-LRB-", "entity"]) | st.text(max_size=3)
CHANCES = st.floats(0, 1) | st.floats(0, 1).map(lambda chance: round(chance, 3))
MENTIONS = st.builds(Mention, OFFSETS, OFFSETS, st.none() | st.integers(0, 999), CHANCES, st.none() | NAMES)
RESOLUTIONS_OF_ANY_KIND = st.builds(
    Resolution,
    some(st.builds(Chain, some(MENTIONS), st.sampled_from(["entity", "event"]))),
    st.none() | some(st.builds(Token, OFFSETS, OFFSETS, NAMES, st.booleans())),
    st.none() | some(st.builds(Need, *[OFFSETS] * 4, CHANCES, st.sampled_from(["noun_phrase", "other"]))),
)


@given(RESOLUTIONS_OF_ANY_KIND)
def test_a_resolution_comes_back_exactly(resolution):
    assert unpack(pack(resolution)) == resolution


def test_a_need_with_a_rounded_probability_takes_few_bytes():
    needs = tuple(Need(10, 20, 0, 9, round(step * 0.617 % 1, 3), "other") for step in range(40))
    assert len(pack(Resolution((), None, needs))) < 4 * len(needs)


@given(RESOLUTIONS_OF_ANY_KIND, st.data())
def test_a_damaged_one_never_comes_back_wrong(resolution, data):
    packed = bytearray(pack(resolution))
    packed[data.draw(st.integers(0, len(packed) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    assert unpack(bytes(packed)) in (None, resolution)


@pytest.fixture
def run(tmp_path, toy):
    def run(rows, out, *flags, status=0):
        source = write_answers(tmp_path / "qa.jsonl", rows)
        return invoke("run", source, "--resolver", "toy", "--out", tmp_path / out, *flags, status=status)

    return run


@pytest.mark.parametrize("flags", [["--min-confidence", 0.95], ["--mode", "coreference"], ["--scope", "sentence"]])
def test_other_settings_and_a_newer_input_resolve_only_the_new_texts(tmp_path, run, toy, flags):
    run(6, "first")
    stored = (tmp_path / "first" / RESOLUTIONS).read_bytes()
    assert "stored resolutions for 6 answers" in run(10, "second", "--reuse", tmp_path / "first", *flags).stdout
    assert len(toy.seen) == 10
    assert (tmp_path / "first" / RESOLUTIONS).read_bytes() == stored
    run(10, "third", "--reuse", tmp_path / "second")
    assert len(toy.seen) == 10
    run(10, "fresh", *flags)
    assert manifest(tmp_path / "second") == manifest(tmp_path / "fresh")


def test_a_real_model_s_stored_resolutions_give_a_fresh_run_s_files(tmp_path):
    common = ["run", "--model", "small", "--limit", 8, "--keep-chains", "--context", "title"]
    other = ["--mode", "coreference", "--min-confidence", 0.3]
    invoke(*common, "--out", tmp_path / "out")
    reused = invoke(*common, *other, "--out", tmp_path / "out", "--overwrite", "--reuse", tmp_path / "out")
    assert "stored resolutions for 8 answers" in reused.stdout
    invoke(*common, *other, "--out", tmp_path / "fresh")
    assert manifest(tmp_path / "out") == manifest(tmp_path / "fresh")


def test_overwrite_alone_starts_afresh(run, toy):
    run(3, "out")
    run(3, "out", "--overwrite")
    assert len(toy.seen) == 6


def test_another_model_s_or_damaged_resolutions_are_refused_and_nothing_is_lost(tmp_path, run):
    run(3, "out", "--model", "one")
    before, flags = manifest(tmp_path / "out"), ["--overwrite", "--reuse", tmp_path / "out"]
    assert "are by toy (model one) in float32" in run(3, "out", "--model", "two", *flags, status=2).stderr
    (tmp_path / "out" / RESOLUTIONS).write_bytes(b"not a database" * 100)
    assert "is damaged" in run(3, "out", "--model", "one", *flags, status=2).stderr
    assert manifest(tmp_path / "out") == before
    run(3, "out", "--overwrite")


def test_a_preview_has_a_folder_of_its_own_and_serves_the_full_run(tmp_path, toy, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = ["run", write_answers(tmp_path / "qa.jsonl", 10), "--resolver", "toy"]
    invoke(*arguments, "--limit", 4)
    assert [row["id"] for row in output_rows(tmp_path / "out/qa-toy-pronoun-first-4")] == [0, 1, 2, 3]
    invoke(*arguments, "--reuse", "out/qa-toy-pronoun-first-4")
    assert len(toy.seen) == len(output_rows(tmp_path / "out/qa-toy-pronoun")) == 10


def test_resolutions_are_not_pushed(run, hub):
    run(3, "out", "--push", "me/pumps")
    from huggingface_hub import list_repo_files

    assert not [name for name in list_repo_files("me/pumps", repo_type="dataset") if RESOLUTIONS in name]
