"""The real huggingface_hub and datasets clients, against the stand-in."""

import io
import json
import uuid
from types import SimpleNamespace

import datasets
import huggingface_hub
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.commands import invoke, manifest, output_rows, write_answers, write_jsonl
from support.reading import answer, dump, question, read, read_splits, refusal

from decontext.dataset import card as cards
from decontext.dataset.hub import push, retries
from decontext.dataset.hub import repository as layouts
from decontext.dataset.schema import CHUNK_SCHEMA


@pytest.fixture
def repo():
    """The clients cache by name, so no two tests share one."""
    return f"me/qa-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def run(tmp_path, toy, monkeypatch):
    monkeypatch.setattr(retries, "WAITS", (0, 0, 0))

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


@pytest.mark.parametrize(("config", "chunks"), [("default", "chunks"), ("short", "short-chunks")])
def test_chunks_are_a_config_that_the_card_describes(tmp_path, hub, repo, run, config, chunks):
    run(3, "--chunk-words", 1, "--push", repo, "--config-name", config)
    rows = loaded(repo, chunks)
    assert rows == datasets.load_dataset(str(tmp_path / "out"), "chunks")["train"].to_list()
    assert len(rows) > len(loaded(repo)) == 3
    card = hub.repositories[repo].files["README.md"].decode()
    assert f"The config {chunks} has a row per chunk" in card
    assert f"| Chunks | {len(rows)} |" in card
    assert all(name in card for name in CHUNK_SCHEMA.names)

    run(3, "--keep-chains", "--push", repo, "--config-name", config)
    files = hub.repositories[repo].files
    assert not [name for name in files if "chunks" in name]
    assert b"chunks" not in files["README.md"].lower()
    assert b"| chains |" in files["README.md"]


def test_a_run_does_not_take_the_name_of_another_s_chunks(hub, repo, run):
    run(1, "--chunk-words", 1, "--push", repo, "--config-name", "a")
    assert "already has a config 'a-chunks'" in run(1, "--push", repo, "--config-name", "a-chunks", status=2).stderr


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
    assert read_splits(f"{repo}:cooking", limit=1) == {"train": [{"answer": "cooking/a"}]}
    assert "cooking" in refusal(repo)
    assert "cannot be loaded from the Hub" in refusal("me/missing")


@pytest.fixture
def old_dump(tmp_path):
    posts = [question(1), answer(2, 1, CreationDate="2010-08-01"), answer(3, 1, CreationDate="2015-01-01")]
    (tmp_path / "Posts.xml").write_bytes(dump(*posts))
    return ["run", tmp_path / "Posts.xml", "--resolver", "toy", "--split-ratios", "1/0/0", "--out", tmp_path / "out"]


def test_a_dump_with_a_licence_that_the_hub_does_not_know_is_pushed(hub, repo, toy, old_dump):
    invoke(*old_dump, "--push", repo)
    card = huggingface_hub.DatasetCard(hub.repositories[repo].files["README.md"].decode())
    assert card.data.license == ["cc", "cc-by-sa-3.0"]
    assert "cc-by-sa-2.5, cc-by-sa-3.0" in card.text
    assert [row["license"] for row in loaded(repo)] == ["CC BY-SA 2.5", "CC BY-SA 3.0"]


def test_a_card_that_the_hub_refuses_stops_the_run_before_any_work(hub, repo, toy, old_dump, monkeypatch):
    monkeypatch.setattr(cards, "_HUB_LICENCES", {"cc-by-sa-2.5"})
    assert "cc-by-sa-2.5" in invoke(*old_dump, "--push", repo, status=2).stderr
    assert not toy.seen


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (429, {"RateLimit": '"api";r=0;t=200'}, 201),
        (429, {"Retry-After": "40"}, 40),
        (503, {"RateLimit": '"api";r=499;t=200'}, 0),
    ],
)
def test_the_wait_that_the_hub_asks_for_is_kept(hub, repo, run, monkeypatch, status, headers, wait):
    waits = []
    monkeypatch.setattr(retries, "time", SimpleNamespace(sleep=waits.append))
    hub.faults.append(("/commit/", status, headers))
    run(1, "--push", repo)
    assert waits == [wait]


@pytest.mark.parametrize("sound_answers", range(3))
def test_an_error_page_from_the_validator_is_retried(hub, repo, run, sound_answers):
    """The card is validated before the run, before the upload, and by the client as it commits."""
    hub.faults += [("/validate-yaml", None)] * sound_answers + [("/validate-yaml", 503, {}, b"<html>Busy</html>")]
    run(1, "--push", repo)
    assert not hub.faults
    assert len(loaded(repo)) == 1


@pytest.mark.parametrize(("route", "status"), [("/xorbs/", 503), ("/xet-write-token/", 429)])
def test_a_fault_that_outlasts_xet_s_own_retries_is_retried(hub, repo, run, monkeypatch, route, status):
    pytest.importorskip("hf_xet")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setenv("HF_XET_CLIENT_RETRY_BASE_DELAY", "1ms")  # its own retries take minutes
    monkeypatch.setenv("HF_XET_TELEMETRY_ENABLED", "false")
    monkeypatch.setenv("HF_XET_DATA_DEFAULT_CAS_ENDPOINT", f"{hub.url}/xet")  # so that nothing leaves loopback
    monkeypatch.setattr(retries, "time", SimpleNamespace(sleep=lambda seconds: hub.faults.clear()))
    hub.faults += [(route, status)] * 100
    assert f"The Hub answered {status}. Trying again" in run(1, "--push", repo).stderr
    assert hub.xet_uploads
    assert "default/data/train-00000.parquet" in hub.repositories[repo].files


@pytest.fixture
def small_limits(hub, monkeypatch):
    hub.files_per_commit, hub.files_per_folder = 4, 3
    monkeypatch.setattr(push, "FILES_PER_COMMIT", 4)
    monkeypatch.setattr(layouts, "FILES_PER_COMMIT", 4)
    monkeypatch.setattr(layouts, "SHARDS_PER_FOLDER", 3)


def rows_at(repo, commit):
    try:
        return len(datasets.load_dataset(repo, revision=commit)["train"])
    except FileNotFoundError:
        return 0


def test_a_large_run_keeps_within_the_limits_and_shows_all_of_itself_or_none(tmp_path, hub, repo, run, small_limits):
    seen = []
    for count in (9, 11, 1):
        earlier = set(hub.repositories[repo].commits) if seen else {"0" * 40}
        run(count, "--push", repo)
        seen.append([rows_at(repo, commit) for commit in hub.repositories[repo].commits if commit not in earlier])
        assert loaded(repo) == output_rows(tmp_path / "out")
    # Shards arrive unseen, one commit publishes them, and then the earlier ones go.
    assert seen == [[0, 0, 9], [9, 9, 11, 11, 11], [1, 1, 1]]
    assert len(hub.repositories[repo].files) == 3


def test_a_large_push_goes_on_where_it_stopped(tmp_path, hub, repo, run, small_limits):
    hub.faults += [("/commit/", None)] + [("/commit/", 500)] * 4
    run(9, "--push", repo, status=1)
    assert len(hub.repositories[repo].files) == 4
    hub.blobs.clear()
    hub.faults += [*[("/commit/", 500)] * 3, ("/commit/", None), *[("/commit/", 500)] * 3]
    invoke("push", tmp_path / "out", repo)
    assert len(hub.blobs) == 1
    assert loaded(repo) == output_rows(tmp_path / "out")
    head = hub.repositories[repo].head
    invoke("push", tmp_path / "out", repo)
    assert hub.repositories[repo].head == head


def their_dataset(hub, repo, config, suffix="parquet"):
    """A dataset as `push_to_hub` lays it out, or, without a config, as someone uploads a file."""
    card = f"---\nconfigs:\n- config_name: {config}\n  data_files: [{{split: train, path: {config}/train-*}}]\n---\n"
    content = io.BytesIO()
    pq.write_table(pa.table({"theirs": [1]}), content)
    files = {f"{config or 'data'}/train-0.{suffix}": content.getvalue() if suffix == "parquet" else b"theirs\n1\n"}
    return hub.add(repo, files | ({"README.md": card.encode()} if config else {}), private=True)


@pytest.mark.parametrize(
    ("theirs", "ours", "cause"),
    [
        ("default", "default", "already has a config 'default'"),
        ("raw", "raw", "already has a config 'raw'"),
        ("raw", "default", "The default config of"),
        (None, "rewritten", "would hide that data"),
    ],
)
def test_someone_else_s_config_is_not_repointed(hub, repo, run, toy, theirs, ours, cause):
    repository = their_dataset(hub, repo, theirs)
    assert cause in run(1, "--push", repo, "--config-name", ours, status=2).stderr
    assert not toy.seen
    assert len(repository.commits) == 2


@pytest.mark.parametrize("theirs", ["default", "raw", "rewritten-pools"])
def test_someone_else_s_config_stays_the_default(hub, repo, run, theirs):
    their_dataset(hub, repo, theirs)
    run(2, "--push", repo, "--config-name", "rewritten")
    assert loaded(repo) == [{"theirs": 1}]
    assert len(loaded(repo, "rewritten")) == 2


def test_parquet_is_not_put_beside_a_config_in_another_format(hub, repo, run):
    their_dataset(hub, repo, "raw", "csv")
    assert "'raw'" in run(1, "--push", repo, "--config-name", "a", status=2).stderr


def test_the_first_run_stays_the_default_until_one_is_named_so(hub, repo, run):
    for count, name, default_rows in [(1, "a", 1), (2, "b", 1), (3, "a", 3), (4, "default", 4), (5, "a", 4)]:
        run(count, "--push", repo, "--config-name", name)
        assert len(loaded(repo)) == default_rows
