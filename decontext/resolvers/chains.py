"""Antecedent links to chains."""

from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import Literal

from decontext.resolution import Chain, Mention, Token

Span = tuple[int, int]
Options = Sequence[tuple[Span, float]]

_AFTER_CORE = frozenset({",", ":", "-LRB-", "IN", "TO", "WDT", "WP", "WP$", "WRB"})  # tags that open a modifier


def join_links(
    links: Mapping[Span, Options],
    labels: Mapping[Span, str] | None = None,
    kind: Literal["entity", "event"] = "entity",
    tokens: Sequence[Token] = (),
) -> tuple[Chain, ...]:
    """Build chains from each anaphor's earlier antecedents and their probabilities, best first.

    Spans are offsets into the whole text, so links found in different windows join wherever they share a span.
    A link's confidence is the probability of any antecedent in the chain: it does not matter which one is taken.
    With `tokens`, neither does it matter where a phrase is cut: "Ann" and "Ann, our baker" are one antecedent.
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

    starts = [token.start for token in tokens]

    @cache
    def head(span: Span) -> Hashable:
        return _head(tokens[bisect_left(starts, span[0]) : bisect_left(starts, span[1])]) if tokens else span

    def mention(span: Span, chain: dict[Span, int], heads: set[Hashable]) -> Mention:
        if span not in links:
            return Mention(*span, label=labels.get(span))
        confidence = sum(
            probability
            for antecedent, probability in links[span]
            if antecedent in chain or (head(antecedent) in heads and head(antecedent) != head(span))
        )
        return Mention(*span, chain[links[span][0][0]], min(confidence, 1.0), labels.get(span))

    with_heads = [(chain, set(map(head, chain))) for chain in members.values()]
    return tuple(Chain(tuple(mention(span, chain, heads) for span in chain), kind) for chain, heads in with_heads)


def _head(tokens: Sequence[Token]) -> tuple[int, bool]:
    """Return where a phrase's core ends, and whether it is a coordination. Spans that agree in both are alike."""
    core = [*tokens[:1], *takewhile(lambda token: token.tag not in _AFTER_CORE, tokens[1:])]
    if len(core) > 1 and core[-1].tag == "POS":
        core.pop()
    may_be_list = len(core) < len(tokens) and tokens[len(core)].tag == ","
    return core[-1].end if core else -1, any(token.tag == "CC" for token in (tokens if may_be_list else core))
