"""Event figures as TAC KBP takes them: a mention is a span with its subtype, and singletons count."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple

import numpy as np

from decontext.corpora.document import Document, Span
from decontext.resolution import Resolution
from decontext.scoring import chains
from decontext.scoring.chains import Counts

Typed = tuple[Span, str | None]


def event_figures(resolved: Sequence[tuple[Document, Resolution]]) -> dict[str, float | None]:
    """In percent, and None for a resolver that gives no types. A corpus has the figures that it has labels for."""
    figures: dict[str, float | None] = {}
    if with_triggers := [pair for pair in resolved if pair[0].has_subtypes]:
        found = any(chain.kind == "event" for _, resolution in with_triggers for chain in resolution.chains)
        scores = figures_of(np.sum([event_counts(*pair) for pair in with_triggers], axis=0))
        figures |= {name: value if found else None for name, value in scores.items()}
    if with_types := [pair for pair in resolved if pair[0].entity_types is not None]:
        counts = sum((_entity_counts(*pair) for pair in with_types), Counts())
        figures["entity_mention_f1"] = 100 * counts.f1 if counts.given else None
    return figures


def event_counts(document: Document, resolution: Resolution) -> np.ndarray:
    """Return [11, 4]: the `Counts` of triggers, then five each for the found chains and the same-lemma baseline's.

    A corpus's counts are the sums of its documents', so they can be resampled.
    """
    triggers = document.triggers or ()
    linked = [[triggers[index] for index in chain] for chain in document.event_chains or ()]
    key = chains.without_repeats(linked + [[trigger] for trigger in triggers])
    response = chains.without_repeats(_found(document, resolution, "event"))
    by_lemma = defaultdict(list)
    for (start, end), subtype in _flat(response):
        by_lemma[lemma(document.text[start:end])].append(((start, end), subtype))
    counts = [_matches(_flat(key), _flat(response))]
    for found in (response, list(by_lemma.values())):
        counts += [metric(key, found) for metric in (chains.muc, chains.b_cubed, chains.ceaf_e)]
        counts += chains.blanc_counts(key, found)
    return np.array(list(map(astuple, counts)))


def figures_of(counts: np.ndarray) -> dict[str, float]:
    triggers, *rest = (Counts(*row) for row in counts.tolist())
    ours, baseline = (
        [muc.f1, b3.f1, ceafe.f1, chains.blanc_of(linked, unlinked)[2]]
        for muc, b3, ceafe, linked, unlinked in (rest[:5], rest[5:])
    )
    figures = {"trigger_precision": triggers.precision, "trigger_recall": triggers.recall, "trigger_f1": triggers.f1}
    figures |= {f"event_{name}_f1": f1 for name, f1 in zip(("muc", "b3", "ceafe", "blanc"), ours, strict=True)}
    figures |= {"avg_f": sum(ours) / 4, "same_lemma_avg_f": sum(baseline) / 4}
    return {name: 100 * value for name, value in figures.items()}


def _entity_counts(document: Document, resolution: Resolution) -> Counts:
    found = {mention for mention in _flat(_found(document, resolution, "entity")) if mention[1]}
    return _matches(set(document.entity_types or ()), found)


def lemma(trigger: str) -> str:
    import simplemma  # slow to load, and only event corpora need it

    return " ".join(simplemma.lemmatize(word, lang="en", greedy=True).lower() for word in trigger.lower().split())


def _found(document: Document, resolution: Resolution, kind: str) -> list[list[Typed]]:
    return [
        [((m.start, m.end), m.label) for m in chain.mentions if document.covers((m.start, m.end))]
        for chain in resolution.chains
        if chain.kind == kind
    ]


def _flat(found: Iterable[Iterable[Typed]]) -> set[Typed]:
    return {mention for chain in found for mention in chain}


def _matches(key: set[Typed], response: set[Typed]) -> Counts:
    return Counts(right := len(key & response), len(key), right, len(response))
