"""The bundled small model on real dumps and labelled answers."""

import gzip
import json
import re

import pytest
from support.commands import DATA, ROOT, invoke, needs_data, output_rows, replay

pytestmark = needs_data


def test_small_has_the_scores_that_are_stored_with_it():
    (row,) = json.loads(invoke("score", DATA / "coref/cqa.dev.jsonl.gz", "--model", "small", "--json").stdout)
    stored = json.loads((ROOT / "resolvers/bert-coref/small/scores.json").read_text())["cqa.dev"]
    for key in ("edit_f1", "default_precision", "default_recall"):
        assert row[key] == pytest.approx(stored[key], abs=2)  # another processor rounds in another way


@pytest.mark.parametrize(("site", "pattern"), [("cardano", r"<code>.*?</code>"), ("quantumcomputing", r"\$\$.*?\$\$")])
def test_no_edit_touches_code_or_a_formula(tmp_path, site, pattern):
    lines = gzip.decompress((DATA / "cqa" / site / "Posts.xml.gz").read_bytes()).split(b"\n")
    (tmp_path / "Posts.xml").write_bytes(b"\n".join([*lines[:200], b"</posts>"]))
    flags = ["--model", "small", "--mode", "coreference", "--min-confidence", 0, "--keep-markup"]
    invoke("run", tmp_path / "Posts.xml", "--out", tmp_path / "out", *flags)
    pairs = []
    for row in output_rows(tmp_path / "out"):
        assert replay(row["answer_original"], row["edits"]) == row["answer"]
        pairs += [(m, edit) for m in re.finditer(pattern, row["answer_original"], re.DOTALL) for edit in row["edits"]]
    assert pairs
    assert all(edit["end"] <= match.start() or match.end() <= edit["start"] for match, edit in pairs)
