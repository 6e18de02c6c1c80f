"""How well a resolver says which sentences lean on another."""

from bisect import bisect_right
from collections.abc import Sequence

from decontext.corpora.document import Document
from decontext.resolution import Resolution
from decontext.scoring.chains import Counts


def needs_figures(resolved: Sequence[tuple[Document, Resolution]]) -> dict[str, float | None]:
    """Score, in percent, the labelled sentences that lean through something other than a pronoun.

    A sentence is predicted to lean if its needs on other labelled sentences together are likelier than not.
    """
    counts = Counts()
    labelled = [(document, found.needs) for document, found in resolved if document.needs is not None]
    for document, needs in labelled:
        starts = [start for start, _ in document.sentences]
        alone = [1.0] * len(starts)
        for need in needs or ():
            own, other = (
                bisect_right(starts, (a + b) // 2) - 1
                for a, b in ((need.start, need.end), (need.on_start, need.on_end))
            )
            if own != other and min(own, other) >= 0:
                alone[own] *= 1 - need.probability
        wanted = {need.sentence for need in document.needs or () if need.kind != "pronoun"}
        given = {sentence for sentence, chance in enumerate(alone) if chance < 0.5}
        counts += Counts(right := len(wanted & given), len(wanted), right, len(given))
    figures = {"leaning_precision": counts.precision, "leaning_recall": counts.recall, "leaning_f1": counts.f1}
    predicts = any(needs is not None for _, needs in labelled)
    return {name: 100 * value if predicts else None for name, value in figures.items() if labelled}
