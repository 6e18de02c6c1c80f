"""Writes out a chunk's sentences: as the source has them, or for HTML as a browser shows them."""

from bisect import bisect_left
from collections.abc import Sequence

from decontext.markup.parse import visible_text
from decontext.markup.sentences import Sentence
from decontext.markup.view import View
from decontext.rewriting.edits import Edit, splice

GAP = "\n…\n"  # stands where sentences are left out


def render(view: View, sentences: Sequence[Sentence], shown: Sequence[int], edits: Sequence[Edit]) -> str:
    """Return the sentences with these numbers, with the edits made. Each edit lies within one of them."""
    parts, starts = [], [edit.start for edit in edits]
    for place, number in enumerate(shown):
        sentence = sentences[number]
        if place:
            parts.append(_between(view, sentences[number - 1], sentence) if shown[place - 1] == number - 1 else GAP)
        inside = edits[bisect_left(starts, sentence.source[0]) : bisect_left(starts, sentence.source[1])]
        parts.append(_written(view, sentence, inside))
    return "".join(parts)


def _between(view: View, first: Sentence, second: Sentence) -> str:
    if view.markup != "markdown":
        return view.text[first.end : second.start]
    between = view.source[first.source[1] : second.source[0]]
    return "\n\n" if between.replace(">", "").strip() else between  # such as a comment, which shows nothing


def _written(view: View, sentence: Sentence, edits: Sequence[Edit]) -> str:
    if view.markup == "markdown":
        start, end = sentence.source
        return splice(view.source[start:end], ((edit.start - start, edit.end - start, edit.text) for edit in edits))
    changes = [(*view.to_visible(edit.start, edit.end), visible_text(edit.text, view.markup)) for edit in edits]
    if sentence.kind in ("header", "row"):
        changes = sorted([*changes, *_cell_borders(view, sentence)])
    moved = ((start - sentence.start, end - sentence.start, new) for start, end, new in changes)
    return splice(view.text[sentence.start : sentence.end], moved)


def _cell_borders(view: View, row: Sentence) -> list[tuple[int, int, str]]:
    """Return the changes that put an HTML row on one line, with a bar after each cell, even an empty one."""
    first, end = (bisect_left(view.blocks, offset, key=lambda block: block.start) for offset in (row.start, row.end))
    borders, position, column = [], row.start, 0
    for cell in view.blocks[first:end]:
        if cell.kind == "cell" and cell.start >= position:
            borders.append((position, cell.start, " |" * (cell.level - column) + (" " if cell.level else "")))
            position, column = cell.end, cell.level
    return borders
