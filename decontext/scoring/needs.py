"""How well a resolver says which sentences lean on another."""

from bisect import bisect_right
from collections.abc import Sequence
from math import prod

from decontext.corpora.document import Document
from decontext.resolution import Need, Resolution
from decontext.scoring.chains import Counts


def needs_figures(resolved: Sequence[tuple[Document, Resolution]]) -> dict[str, float | None]:
    """Score, in percent, the labelled sentences that lean through something other than a pronoun.

    A sentence is predicted to lean if its needs on other labelled sentences together are likelier than not.
    """
    counts = Counts()
    labelled = [(document, found.needs) for document, found in resolved if document.needs is not None]
    for document, needs in labelled:
        predicted = probabilities_by_sentence(document, needs or ())
        wanted = leaning_sentences(document)
        given = {sentence for sentence, chances in predicted.items() if prod(1 - one for one in chances) < 0.5}
        counts += Counts(right := len(wanted & given), len(wanted), right, len(given))
    figures = {"leaning_precision": counts.precision, "leaning_recall": counts.recall, "leaning_f1": counts.f1}
    predicts = any(needs is not None for _, needs in labelled)
    return {name: 100 * value if predicts else None for name, value in figures.items() if labelled}


def leaning_sentences(document: Document) -> set[int]:
    """Return the sentences that are labelled as leaning through something other than a pronoun."""
    return {need.sentence for need in document.needs or () if need.kind != "pronoun"}


def probabilities_by_sentence(document: Document, needs: Sequence[Need]) -> dict[int, list[float]]:
    """Return, for each labelled sentence that has any, the probabilities of its predicted needs on the others."""
    starts = [start for start, _ in document.sentences]
    found: dict[int, list[float]] = {}
    for need in needs:
        spans = (need.start, need.end), (need.on_start, need.on_end)
        own, other = (bisect_right(starts, (start + end) // 2) - 1 for start, end in spans)
        if own != other and min(own, other) >= 0:
            found.setdefault(own, []).append(need.probability)
    return found
