"""Widens sentences to the Markdown around them, so that each reads as Markdown when it is taken out."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from decontext.markup.view import Span, View

# Lines without visible text that belong to the sentence above: a table's rule, or a picture.
_TRAILING_LINE = re.compile(r"^(?:[> \t]*+(?=.*\|)[-:| \t]++\r?$|.*(?:!\[|<img\b).*)", re.MULTILINE)


def markdown_spans(view: View, sentences: Sequence[Span]) -> Iterator[Span]:
    """Yield each visible span's span in the source, with its list marker, emphasis, links and fences.

    Other lines that show nothing, such as comments and link definitions, belong to no sentence.
    """
    source, position = view.source, 0
    cores = [_with_fences(view, *sentence) for sentence in sentences]
    limits = [*(start for start, _ in cores[1:]), len(source)]
    for (_, visible_end), (start, end), limit in zip(sentences, cores, limits, strict=False):
        line_start = source.rfind("\n", position, start) + 1
        if line_start or not position:
            start = line_start  # with its indent, which may be what makes it code
        else:
            start -= len(source[position:start].lstrip())
        position = _end_of_markup(view, visible_end, min(end, limit), limit)
        yield start, start + len(source[start:position].rstrip())


def _with_fences(view: View, start: int, end: int) -> Span:
    first = bisect_right(view.protected, start, key=lambda item: item.end)
    inside = view.protected[first : bisect_left(view.protected, end, key=lambda item: item.start)]
    spans = [view.to_source(start, end), *(item.source for item in inside if item.source and item.kind == "block")]
    low, high = min(low for low, _ in spans), max(high for _, high in spans)
    return low, low + len(view.source[low:high].rstrip())


def _end_of_markup(view: View, visible_end: int, end: int, limit: int) -> int:
    """Where a sentence's own markup ends, in the source between its `end` and the next sentence at `limit`."""
    source = view.source
    line_end = source.find("\n", end, limit)
    if line_end >= 0:
        last_line = limit if limit == len(source) else source.rfind("\n", end, limit)
        return max((line.end() for line in _TRAILING_LINE.finditer(source, line_end, last_line)), default=line_end)
    is_spaced = view.text[visible_end : visible_end + 1] == " "
    return min(max(view.starts[visible_end], end), limit) if is_spaced else limit
