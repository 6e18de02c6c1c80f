"""Whole texts with their chains and every accepted output."""

from pathlib import Path

import pytest
from support.commands import read_jsonl

CASES = [case for name in ("cases.jsonl", "garbled.jsonl") for case in read_jsonl(Path(__file__).with_name(name))]


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_case(rewrite_given, case):
    assert rewrite_given(case["text"], case["clusters"], mode=case["mode"]).text in case["accept"]
