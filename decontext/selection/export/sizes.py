"""Estimating how large each layout will be, before anything is written."""

from dataclasses import replace
from typing import Any, NamedTuple

from decontext.selection.choices import Layout
from decontext.selection.export.layouts import LAYOUTS, ExportSource

_SAMPLE = 500  # questions or answers


class Size(NamedTuple):
    """A layout's rows, and the bytes of text in them before compression."""

    rows: int
    text_bytes: int


def estimate(source: ExportSource, layout: Layout) -> Size:
    """Make the layout of an even sample of the run, and scale that up."""
    of_answers = layout in (Layout.SENTENCES, Layout.BEIR)
    count = source.corpus.manifest.statistics.rows if of_answers else sum(map(len, source.corpus.questions.values()))
    sample = replace(source, every=max(count // _SAMPLE, 1))
    if layout == Layout.BEIR:  # nearly all of it is the corpus
        sizes = [_bytes([answer.id, answer.rewritten]) for answer in sample.answers()]
    else:
        records, _ = LAYOUTS[layout]
        sizes = [_bytes(values) for _, values in records(sample)]
    return Size(len(sizes) * sample.every, sum(sizes) * sample.every)


def _bytes(value: Any) -> int:
    if isinstance(value, list | tuple):
        return sum(map(_bytes, value))
    return len(value.encode()) if isinstance(value, str) else 0
