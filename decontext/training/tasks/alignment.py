"""Labels for the mentions that a parser finds."""

from collections.abc import Sequence

from decontext.corpora.document import Document, Span
from decontext.scoring.edits import head_key

SILENT = -1


def chain_numbers(document: Document, spans: Sequence[Span]) -> list[int]:
    """Each span's chain from 1, or 0 for none, or `SILENT`.

    A labelled mention that no span equals goes to a span with its head, so a wrong boundary is no wrong link.
    """
    exact = {span: number for number, chain in enumerate(document.chains or (), 1) for span in chain}
    found = set(spans)
    missed = {head_key(document.text, span): number for span, number in exact.items() if span not in found}
    return [
        exact.get(span) or (SILENT if document.is_silent_on(span) else missed.pop(head_key(document.text, span), 0))
        for span in spans
    ]
