"""An answer's sentences, each beside its rewritten form."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from decontext.errors import DecontextError
from decontext.markup.parse import parse
from decontext.markup.sentences import split_sentences
from decontext.markup.view import Markup
from decontext.rewriting.edits import splice


def aligned_sentences(
    original: str, edits: Sequence[Mapping[str, Any]] = (), markup: Markup | None = None
) -> Iterator[tuple[int, int, str]]:
    """Yield each sentence's span in the original, and its text once the edits are made.

    The splits are those of chunks, except that two sentences are joined where an edit runs from one into the other.
    """
    try:
        spans = deque(sentence.source for sentence in split_sentences(parse(original, markup)))
    except DecontextError:  # too long to read, so the run passed it through as well
        spans = deque([(0, len(original))])
    waiting = deque(edits)
    while spans:
        start, end = spans.popleft()
        inside = []
        while waiting and waiting[0]["start"] < end:
            edit = waiting.popleft()
            inside.append(edit)
            start, end = min(start, edit["start"]), max(end, edit["end"])
            while spans and spans[0][0] < end:
                end = max(end, spans.popleft()[1])
        moved = ((edit["start"] - start, edit["end"] - start, edit["text"]) for edit in inside)
        yield start, end, splice(original[start:end], moved)
