"""Antecedent links to chains."""

from collections.abc import Mapping, Sequence
from typing import Literal

from decontext.resolution import Chain, Mention

Span = tuple[int, int]
Options = Sequence[tuple[Span, float]]


def join_links(
    links: Mapping[Span, Options],
    labels: Mapping[Span, str] | None = None,
    kind: Literal["entity", "event"] = "entity",
) -> tuple[Chain, ...]:
    """Build chains from each anaphor's earlier antecedents and their probabilities, best first.

    Spans are offsets into the whole text, so links found in different windows join wherever they share a span.
    A link's confidence is the probability of any antecedent in the chain: it does not matter which one is taken.
    A span with a label is a mention even if nothing links it.
    """
    labels = labels or {}
    roots = {span: span for span in labels}
    for span in sorted(links):
        antecedent = links[span][0][0]
        roots[span] = roots.setdefault(antecedent, antecedent)
    members: dict[Span, dict[Span, int]] = {}
    for span in sorted(roots):
        chain = members.setdefault(roots[span], {})
        chain[span] = len(chain)

    def mention(span: Span, chain: dict[Span, int]) -> Mention:
        if span not in links:
            return Mention(*span, label=labels.get(span))
        confidence = sum(probability for antecedent, probability in links[span] if antecedent in chain)
        return Mention(*span, chain[links[span][0][0]], min(confidence, 1.0), labels.get(span))

    return tuple(Chain(tuple(mention(span, chain) for span in chain), kind) for chain in members.values())
