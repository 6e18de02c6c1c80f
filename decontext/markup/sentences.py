"""Splits a view into sentences, for chunks and for the `sentences` export.

The models were trained on the simpler boundaries of `words.py`, which therefore stay as they are.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from typing import Literal

from decontext.markup.markdown_spans import markdown_spans
from decontext.markup.stops import MASK, sentence_ends
from decontext.markup.view import BlockKind, Span, View

SentenceKind = Literal["prose", "code", "formula", "heading", "header", "row"]

_PARAGRAPH = re.compile(r"\S[^\n]*(?:\n[^\S\n]*\S[^\n]*)*")
_LINE = re.compile(r"[^\n]+")
_ENDS_CLAUSE = re.compile(r"""[.!?:…]["'”’)\]]*\s*\Z""")
_ENDS_SENTENCE = re.compile(r"""[.!?…]["'”’)\]]*\Z""")
_LEFT_OPEN = re.compile(r"\b(?:the|an?|of|to|in|for|with|that|is|are|by)\s*\Z")
_WRAP_WIDTHS = range(40, 131)
_STOP_IN_FORMULA = re.compile(r"\.\s*(?:\$\$?|\\[\])]|\\end\{[\w*]+\})\Z")
_CONTENT = re.compile(r"[^\W_]")
_BARE_NUMBER = re.compile(r"\(?(?:\d{1,3}|[a-zA-Z])(?:\.?\)|\.)")
_CITATION = re.compile(r"[(\[][\d, –-]+[)\]]\W*")
_ROWS: dict[BlockKind, SentenceKind] = {"header": "header", "row": "row"}


@dataclass(frozen=True)
class Sentence:
    """A sentence, or a block that is never cut. `start` and `end` are visible offsets."""

    start: int
    end: int
    kind: SentenceKind
    source: Span = (0, 0)  # in the original; in Markdown, with the list marker, emphasis or fences around it


def split_sentences(view: View) -> list[Sentence]:
    """Return the sentences in order. Together they hold all of the source's visible text but white space.

    Headings, table rows, code blocks and formulas that stand on their own lines are not cut. A sentence that runs on
    into code or a formula includes it.
    """
    masked = _masked(view)
    items = [block for block in view.blocks if block.kind == "item"]
    item_edges = {at for item in items for at in (item.start, item.end) if masked[at - 1 : at + 1] != MASK * 2}
    edges = sorted(item_edges.union(_closing_formulas(view)))
    pieces: list[Sentence] = []
    position = view.context_end
    for whole in (*_whole_blocks(view), Sentence(len(masked), len(masked), "prose")):
        inner = edges[bisect_left(edges, position) : bisect_left(edges, whole.start)]
        for start, end in pairwise([position, *inner, whole.start]):
            pieces += _prose(masked, start, end)
        pieces.append(whole)
        position = whole.end
    trimmed = [piece for piece in (_trimmed(view.text, piece) for piece in pieces) if piece.start < piece.end]
    sentences = _joined(view.text, trimmed, frozenset(item.start for item in items))
    spans = [(sentence.start, sentence.end) for sentence in sentences]
    sources = markdown_spans(view, spans) if view.markup == "markdown" else starmap(view.to_source, spans)
    return [replace(sentence, source=source) for sentence, source in zip(sentences, sources, strict=True)]


def _masked(view: View) -> str:
    """The visible text with each protected range as one word, so that no stop inside it counts."""
    parts, position = [], 0
    for item in view.protected:
        parts += [view.text[position : item.start], MASK * (item.end - item.start)]
        position = item.end
    return "".join([*parts, view.text[position:]])


def _closing_formulas(view: View) -> Iterator[int]:
    """Yield the end of each formula that holds its sentence's full stop, as in "so $$x = 1.$$ Then"."""
    for item in view.protected:
        has_stop = _STOP_IN_FORMULA.search(view.text, max(item.start, item.end - 40), item.end)
        if item.kind == "formula" and has_stop and view.text[item.end : item.end + 3].lstrip()[:1].isupper():
            yield item.end


def _whole_blocks(view: View) -> Iterator[Sentence]:
    """Yield the outermost blocks that are never cut, in order."""
    found = [Sentence(block.start, block.end, _ROWS[block.kind]) for block in view.blocks if block.kind in _ROWS]
    # A row that holds another table only lays out a page.
    tables = [block.start for block in view.blocks if block.kind == "table"]
    found = [row for row in found if bisect_right(tables, row.start) == bisect_left(tables, row.end)]
    for item in view.protected:
        if item.kind == "block":
            found.append(Sentence(item.start, item.end, "code"))
        elif item.kind == "formula" and _fills_its_lines(view.text, item.start, item.end):
            found.append(Sentence(item.start, item.end, "formula"))
    headings = [block.start for block in view.headings]
    found = [whole for whole in found if bisect_left(headings, whole.start) == bisect_left(headings, whole.end)]
    found += [Sentence(block.start, block.end, "heading") for block in view.headings]
    position = view.context_end
    for whole in sorted(found, key=lambda whole: (whole.start, -whole.end)):
        if whole.start >= position:
            yield whole
            position = whole.end


def _fills_its_lines(text: str, start: int, end: int) -> bool:
    return text[start - 1 : start] in ("", "\n") and text[end : end + 1] in ("", "\n", "\r")


def _prose(masked: str, start: int, end: int) -> Iterator[Sentence]:
    for paragraph in _PARAGRAPH.finditer(masked, start, end):
        for low, high in pairwise([paragraph.start(), *_line_ends(masked, *paragraph.span()), paragraph.end()]):
            ends = (low + offset for offset in sentence_ends(masked[low:high].replace("\n", " ")))
            yield from (Sentence(*span, "prose") for span in pairwise([low, *ends, high]))


def _line_ends(text: str, start: int, end: int) -> Iterator[int]:
    """Yield the line breaks of a paragraph that its writer meant, as opposed to those that wrap it to a width."""
    lines = list(_LINE.finditer(text, start, end))
    width = max(len(line.group()) for line in lines)
    is_wrapped = width in _WRAP_WIDTHS and any(
        _runs_on(line.group(), after.group()) and len(line.group()) > 0.7 * width for line, after in pairwise(lines)
    )
    for line, after in pairwise(lines):
        is_full = len(line.group()) + len(after.group().split()[0]) > 0.8 * width
        is_prose_cut_short = ". " in line.group() and _runs_on(line.group(), after.group())
        if not ((is_wrapped and is_full) or is_prose_cut_short or _LEFT_OPEN.search(line.group()[-10:])):
            yield line.end() + 1


def _runs_on(line: str, after: str) -> bool:
    return after.lstrip()[0].islower() and not _ENDS_CLAUSE.search(line[-10:])


def _trimmed(text: str, piece: Sentence) -> Sentence:
    written = text[piece.start : piece.end]
    # Code keeps the indent of its first line.
    start = piece.end - len(written.lstrip("\r\n" if piece.kind == "code" else None))
    return replace(piece, start=start, end=piece.start + len(written.rstrip()))


def _joined(text: str, pieces: list[Sentence], item_starts: frozenset[int]) -> list[Sentence]:
    """Join the pieces that are one sentence."""
    sentences: list[Sentence] = []
    for previous, piece in zip([None, *pieces], pieces, strict=False):
        if previous and piece.start not in item_starts and _continues(text, previous, piece):
            sentences[-1] = replace(sentences[-1], end=piece.end)
        else:
            sentences.append(piece)
    return sentences


def _continues(text: str, previous: Sentence, piece: Sentence) -> bool:
    if {previous.kind, piece.kind} & {"heading", "header", "row"}:
        return False
    first, second = text[previous.start : previous.end], text[piece.start : piece.end]
    if previous.kind != "prose":
        return piece.kind == "prose" and (second[0].islower() or not _CONTENT.search(second))
    if piece.kind != "prose":
        return not _ENDS_SENTENCE.search(first[-10:])
    is_citation = _CITATION.fullmatch(second) and "\n" not in text[previous.end : piece.start]
    return bool(is_citation or _BARE_NUMBER.fullmatch(first)) or not _CONTENT.search(second)
