"""The `given` resolver's chains, which come with the input."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from decontext.errors import DecontextError
from decontext.resolution import Chain, Mention, Resolution, Tagger

_SHAPE = "Give [[[start, end], ...], ...], as character offsets into the text."


@dataclass(frozen=True)
class GivenResolver:
    """Only tags the words and predicts needs. The engine puts in the chains that came with the text."""

    tagger: Tagger

    def resolve(self, texts: Sequence[str]) -> list[Resolution]:
        return self.tagger.annotate(texts)


def parse_clusters(clusters: Any, text: str) -> tuple[Chain, ...]:
    """Check nested offsets, or the JSON for them, and link each mention to the one before it."""
    try:
        if isinstance(clusters, str):
            clusters = json.loads(clusters) if clusters.strip() else None
        chains = [sorted({(start, end) for start, end in chain}) for chain in (() if clusters is None else clusters)]
    except (TypeError, ValueError, RecursionError) as error:
        raise DecontextError(f"The clusters are not lists of spans. {_SHAPE}") from error
    for start, end in (span for chain in chains for span in chain):
        if not (isinstance(start, Integral) and isinstance(end, Integral) and 0 <= int(start) < int(end) <= len(text)):
            raise DecontextError(f"[{start!r}, {end!r}] is no span of a text of {len(text)} characters. {_SHAPE}")
    return tuple(
        Chain(
            tuple(
                Mention(int(start), int(end), index - 1 if index else None) for index, (start, end) in enumerate(chain)
            )
        )
        for chain in chains
        if chain
    )
