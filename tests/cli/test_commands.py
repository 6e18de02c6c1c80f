import subprocess
import sys

import pytest
import typer
from support.commands import ROOT, invoke, manifest, write_answers
from support.reading import answer, dump

from decontext.cli.main import app

COMMANDS = typer.main.get_command(app).commands


def test_help_imports_nothing_heavy():
    code = "import sys, decontext.cli.main; print({'torch', 'pyarrow', 'numpy', 'transformers'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("name", COMMANDS)
def test_help_explains_every_argument(name):
    assert f"{name} [OPTIONS]" in invoke(name, "--help").stdout
    assert [parameter.name for parameter in COMMANDS[name].params if not parameter.help] == []


def test_rewrite_prints_only_the_text(toy):
    assert (
        invoke("rewrite", "The pump leaks. Fix it.", "--resolver", "toy").stdout == "The pump leaks. Fix the pump.\n"
    )


@pytest.mark.parametrize("other", [b"\xff", "Łódź".encode("cp1250"), "Да".encode("cp1251"), "é".encode() + b"\xff"])
def test_rewrite_leaves_the_other_bytes_of_standard_input_alone(toy, other):
    result = invoke("rewrite", "--resolver", "toy", stdin=b"The pump leaks.\r\n%b Fix it." % other)
    assert result.stdout_bytes == b"The pump leaks.\r\n%b Fix the pump." % other


def test_rewrite_with_given_chains():
    result = invoke("rewrite", "The pump leaks. Fix it.", "--resolver", "given", "--clusters", "[[[0, 8], [20, 22]]]")
    assert result.stdout == "The pump leaks. Fix the pump.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "missing.csv"], "no file or folder missing.csv"),
        (["run", "--resolver", "magic"], "Choose from bert-coref"),
        (["run", "--model", "huge"], "Use base, large, small"),
        (["run", "--min-confidence", "nan"], "from 0 to 1"),
        (["run", "--model", "small", "--device", "tpu"], "Unknown device"),
        (["run", "--public"], "Add --push"),
        (["run", "--revision", "main"], "--revision cannot apply"),
        (["rewrite", "Text.", "--resolver", "given"], "--clusters"),
        (["score", "missing.jsonl"], "Cannot read missing.jsonl"),
        (["train", "missing.toml", "--data", "."], "Cannot read the recipe"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    result = invoke(*arguments, status=2)
    assert cause in result.stderr.splitlines()[-1]
    assert not result.stdout
    assert not list(tmp_path.iterdir())


def test_config_gives_defaults_and_flags_win(tmp_path, toy, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_answers(tmp_path / "qa.jsonl", 3)
    options = 'input = "qa.jsonl"\nout = "here"\nresolver = "toy"\nkeep-chains = true\nshard_rows = 7\nmax-words = 3\n'
    (tmp_path / "run.toml").write_text(options + "split-ratios = [2, 1, 1]")
    invoke("run", "--max-words", 5, "--config", "run.toml")
    settings = manifest(tmp_path / "here")["settings"]
    assert (settings["keep_chains"], settings["shard_rows"], settings["max_words"]) == (True, 7, 5)
    assert settings["split_ratios"] == [0.5, 0.25, 0.25]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("resolvr = 'given'", "Did you mean resolver?"),
        ("public = 'no'", "true or false"),
        ("mode = 'all'", "'all' is not one of"),
        ("mode =", "Cannot read the config"),
    ],
)
def test_a_bad_config(tmp_path, line, cause):
    (tmp_path / "run.toml").write_text(line)
    assert cause in invoke("run", "--config", tmp_path / "run.toml", status=2).stderr


def test_the_dump_to_hub_pipeline(tmp_path, hub, toy, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Posts.xml").write_bytes(dump(answer(2, 1)))
    invoke("run", "Posts.xml", "--config", ROOT / "pipelines/dump-to-hub.toml", "--resolver", "toy")
    (repository,) = hub.repositories.values()
    assert repository.private
    assert "pronoun/data/train-00000.parquet" in repository.files
