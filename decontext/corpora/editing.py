"""Changing a labelled text so that its labels move with it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from decontext.corpora.document import Document, Span
from decontext.lexicon import PRONOUNS

TITLE_GAP = "\n\n"


def replace_words(document: Document, replacements: Sequence[tuple[Span, str]]) -> Document:
    """Put new text in ordered spans, none of which may hold a label's edge. Labels of events are dropped."""
    ends = [end for (_, end), _ in replacements]
    growth = [0, *accumulate(len(new) - (end - start) for (start, end), new in replacements)]
    kept = [document.text[a:b] for a, b in zip([0, *ends], [*(s[0] for s, _ in replacements), None], strict=True)]
    text = kept[0] + "".join(new + after for (_, new), after in zip(replacements, kept[1:], strict=True))

    def move(span: Span) -> Span:
        start, end = (offset + growth[bisect_right(ends, offset)] for offset in span)
        return start, end

    return replace(
        document,
        text=text,
        chains=document.chains and tuple(tuple(map(move, chain)) for chain in document.chains),
        unclear=frozenset(map(move, document.unclear)),
        tags=tuple((move(span), tag) for span, tag in document.tags),
        labelled=document.labelled and tuple(map(move, document.labelled)),
        title_links=document.title_links and tuple((ours, move(span)) for ours, span in document.title_links),
        sentences=tuple(map(move, document.sentences)),
        needs=document.needs and tuple(replace(n, trigger=n.trigger and move(n.trigger)) for n in document.needs),
        entity_types=None,
        triggers=None,
        event_chains=None,
    )


def under_title(document: Document) -> Document:
    """Put the title in front of the text, and its linked phrases into the chains.

    A title's own pronouns are not labelled, and its bare nouns are linked to their repeats only at times. The labels
    are made silent on both.
    """
    if not document.title or document.title_links is None:
        return document
    title, moved = document.title, replace_words(document, [((0, 0), document.title + TITLE_GAP)])
    chains = [set(chain) for chain in moved.chains or ()]
    for link in moved.title_links or ():
        in_title, in_text = (moved.text[start:end] for start, end in link)
        if in_text != in_title.lower() or " " in in_text:
            joined = [chain for chain in chains if not chain.isdisjoint(link)]
            chains = [*(chain for chain in chains if chain not in joined), set(link).union(*joined)]
    silent = PRONOUNS.union(re.findall(r"\b[a-z]+\b", document.text))
    unclear = {word.span() for word in re.finditer(r"\w+", title) if word.group().lower() in silent}
    return replace(
        moved,
        chains=tuple(sorted(tuple(sorted(chain)) for chain in chains)),
        unclear=moved.unclear | (unclear - set().union(*chains)),
        title=None,
        title_links=None,
    )
