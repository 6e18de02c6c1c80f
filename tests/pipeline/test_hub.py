"""The real huggingface_hub and datasets clients, against the stand-in."""

import json
import uuid

import datasets
import pytest
from support.commands import invoke, manifest, output_rows, write_answers, write_jsonl
from support.reading import read, read_splits, refusal

from decontext.dataset import push as publishing


@pytest.fixture
def repo():
    """The clients cache by name, so no two tests share one."""
    return f"me/qa-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def run(tmp_path, toy, monkeypatch):
    monkeypatch.setattr(publishing, "WAITS", (0, 0, 0))

    def run(count, *flags, status=0):
        source = write_answers(tmp_path / "qa.jsonl", count)
        common = ["--resolver", "toy", "--out", tmp_path / "out", "--shard-rows", 2, "--overwrite"]
        return invoke("run", source, *common, *flags, status=status)

    return run


def loaded(repo, *config):
    return datasets.load_dataset(repo, *config)["train"].to_list()


def test_a_push_is_one_private_commit_that_loads_back(tmp_path, hub, repo, run):
    run(5)
    (tmp_path / "out/notes.txt").write_text("Not for the Hub.")
    assert f"{hub.url}/datasets/{repo}" in invoke("push", tmp_path / "out", repo).stdout
    repository = hub.repositories[repo]
    assert repository.private
    assert len(repository.commits) == 2
    shards = [f"default/data/train-0000{number}.parquet" for number in range(3)]
    assert sorted(repository.files) == ["README.md", *shards, "default/decontext.json"]
    assert loaded(repo) == output_rows(tmp_path / "out")


def test_a_second_push_removes_our_stale_shards_and_nothing_else(tmp_path, hub, repo, run):
    run(5, "--push", repo)
    assert len(loaded(repo)) == 5
    repository = hub.repositories[repo]
    card = repository.files["README.md"] + b"\nA note of mine.\n"
    repository.commit(repository.files | {"README.md": card, "default/data/mine.txt": b"mine"})
    run(1, "--push", repo)
    assert loaded(repo) == output_rows(tmp_path / "out")
    assert len(repository.commits) == 4
    assert [name for name in repository.files if "/data/" in name and "train-00000" not in name] == [
        "default/data/mine.txt"
    ]
    assert b"A note of mine." in repository.files["README.md"]
    assert repository.files["README.md"].count(b"The text was changed") == 1


def test_variants_share_a_repository(hub, repo, run):
    run(2, "--push", repo, "--config-name", "pronoun")
    run(3, "--push", repo, "--config-name", "full", "--mode", "coreference")
    assert [len(loaded(repo, *config)) for config in ([], ["pronoun"], ["full"])] == [2, 2, 3]


@pytest.mark.parametrize("status", [429, 500, 503])
@pytest.mark.parametrize("route", ["/repos/create", "/commit/"])
def test_passing_faults_are_retried(tmp_path, hub, repo, run, route, status):
    hub.faults += [(route, status)] * 2
    run(3, "--push", repo)
    assert not hub.faults
    assert len(hub.repositories[repo].commits) == 2
    assert loaded(repo) == output_rows(tmp_path / "out")


def test_a_failed_upload_is_retried(hub, repo, run):
    hub.faults.append(("/blobs/", 503))
    run(1, "--push", repo)
    assert len(loaded(repo)) == 1


def test_a_lasting_fault_changes_nothing_and_keeps_the_run(tmp_path, hub, repo, run):
    hub.faults += [("/commit/", 500)] * 10
    assert "The Hub did not take" in run(3, "--push", repo, status=1).stderr
    assert hub.repositories[repo].files == {}
    assert manifest(tmp_path / "out")["finished"]


def test_a_rival_commit_is_not_lost(hub, repo, run):
    def rival():
        hub.before_commit = lambda: None
        hub.repositories[repo].commit({"README.md": b"A rival's card."})

    hub.before_commit = rival
    run(1, "--push", repo)
    assert b"A rival's card." in hub.repositories[repo].files["README.md"]
    assert len(loaded(repo)) == 1


@pytest.mark.parametrize(("token", "cause"), [("hf_wrong", "refused the token"), ("", "no Hub token")])
def test_the_token_is_checked_before_any_work(tmp_path, hub, repo, run, toy, monkeypatch, token, cause):
    monkeypatch.setenv("HF_TOKEN", token)
    message = run(3, "--push", repo, status=2).stderr
    assert cause in message
    assert "hf_wrong" not in message
    assert not toy.seen
    assert not (tmp_path / "out").exists()


def test_a_token_that_can_only_read_is_caught_too(hub, repo, run, toy):
    hub.faults.append(("/auth-check", 403))
    assert "refused the token" in run(3, "--push", repo, status=2).stderr
    assert not toy.seen


def test_nothing_becomes_public_without_the_flag(hub, repo, run):
    run(1, "--push", repo, "--public")
    assert not hub.repositories[repo].private
    assert "is public. Add --public" in run(2, "--push", repo, status=2).stderr
    assert len(hub.repositories[repo].commits) == 2


def test_shards_that_someone_else_pushed_are_not_replaced(hub, repo, run):
    hub.add(repo, {"default/data/train-00000.parquet": b"theirs"}, private=True)
    assert "did not push" in run(1, "--push", repo, status=2).stderr


def test_only_a_finished_and_intact_run_is_pushed(tmp_path, hub, repo, run):
    out = tmp_path / "out"
    assert "has no decontext.json" in invoke("push", out, repo, status=2).stderr
    run(3)
    (out / "data/train-00000.parquet").write_bytes(b"changed")
    assert "has changed" in invoke("push", out, repo, status=2).stderr
    (out / "decontext.json").write_text(json.dumps(manifest(out) | {"finished": False}))
    assert "has not finished" in invoke("push", out, repo, status=2).stderr
    assert not hub.repositories


def test_a_run_in_which_failures_are_common_is_not_pushed(tmp_path, hub, repo, toy):
    source = write_jsonl(tmp_path / "qa.jsonl", [{"answer": "POISON it"}])
    failed = invoke("run", source, "--resolver", "toy", "--out", tmp_path / "out", "--push", repo, status=1)
    assert "nothing was pushed" in failed.stderr
    assert hub.repositories[repo].files == {}


@pytest.mark.parametrize("arguments", [["not a repo"], ["me/qa", "--config-name", "../x"]])
def test_bad_names_are_refused(tmp_path, hub, arguments):
    assert repr(arguments[-1]) in invoke("push", tmp_path, *arguments, status=2).stderr


def test_a_hub_dataset_as_input_with_config_and_revision(hub, repo):
    card = b"""---
configs:
- config_name: cooking
  data_files: [{split: train, path: cooking/a.jsonl}, {split: dev, path: cooking/b.jsonl}]
- config_name: travel
  data_files: [{split: train, path: travel/a.jsonl}]
---
"""
    files = {f"{name}.jsonl": b'{"answer": "%b"}\n' % name.encode() for name in ("cooking/a", "cooking/b", "travel/a")}
    repository = hub.add(repo, {"README.md": card, **files})
    earlier = repository.head
    repository.commit(repository.files | {"travel/a.jsonl": b'{"answer": "revised"}\n'})

    assert read_splits(repo, dataset_config="cooking") == {
        "train": [{"answer": "cooking/a"}],
        "validation": [{"answer": "cooking/b"}],
    }
    assert read(f"{repo}:travel") == [{"answer": "revised"}]
    assert read(repo, dataset_config="travel", revision=earlier) == [{"answer": "travel/a"}]
    assert "cooking" in refusal(repo)
    assert "cannot be loaded from the Hub" in refusal("me/missing")
