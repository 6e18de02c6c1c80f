"""Reading an input without running a resolver."""

from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest

from decontext import DecontextError
from decontext.sources.open import open_input
from decontext.sources.source import ReadOptions

CASES = Path(__file__).parents[1] / "sources" / "cases"


def by_split(batches):
    splits = {}
    for split, table in batches:
        splits.setdefault(split, []).extend(table.to_pylist())
    return splits


def read_splits(path, **options):
    with open_input(str(path), ReadOptions(**options)) as opened:
        splits = by_split(opened.source.batches())
        assert opened.source.rows == sum(map(len, splits.values()))
        return splits


def read(path, **options):
    (rows,) = read_splits(path, **options).values()
    return rows


def read_pools(path, **options):
    with open_input(str(path), ReadOptions(**options)) as opened:
        return by_split(opened.source.pools())


def notes(path, **options):
    with open_input(str(path), ReadOptions(**options)) as opened:
        return opened.notes


def refusal(path, **options):
    with pytest.raises(DecontextError) as caught:
        read_splits(path, **options)
    return str(caught.value)


def dump(*posts):
    """Posts.xml as Stack Exchange writes it. A string is taken as a whole line."""
    lines = (
        post if isinstance(post, str) else f"  <row {' '.join(f'{k}={quoteattr(str(v))}' for k, v in post.items())} />"
        for post in posts
    )
    return "\r\n".join(['\ufeff<?xml version="1.0" encoding="utf-8"?>', "<posts>", *lines, "</posts>"]).encode()


def question(number, **fields):
    return {"Id": number, "PostTypeId": 1, "Title": f"Question {number}?", **fields}


def answer(number, parent, body="<p>The pump leaks. Fix it.</p>\n", **fields):
    return {"Id": number, "PostTypeId": 2, "ParentId": parent, "Body": body, "Score": 1, **fields}
