"""An answer's sentences, each beside its rewritten form."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from decontext.rewriting.edits import splice
from decontext.words import split_words


def aligned_sentences(original: str, edits: Sequence[Mapping[str, Any]] = ()) -> Iterator[tuple[int, int, str]]:
    """Yield each sentence's span in the original, and its text once the edits are made. No edit is cut in two."""
    words, waiting = split_words(original), deque(edits)
    inside: list[tuple[int, int, str]] = []
    start = None
    for index, end in enumerate(words.ends):
        start = words.starts[index] if start is None else start
        while waiting and waiting[0]["start"] < end:
            edit = waiting.popleft()
            inside.append((max(edit["start"] - start, 0), edit["end"] - start, edit["text"]))
        is_last = index + 1 == len(words)
        if is_last or (words.sentence_starts[index + 1] and (not inside or start + inside[-1][1] <= end)):
            yield start, end, splice(original[start:end], inside)
            start, inside = None, []
