"""A resolver without a network, for tests of what surrounds one."""

import re
from itertools import pairwise

from decontext import Chain, Mention, Need, Resolution, Token
from decontext.words import split_words

TAGS = {"the": "DT", "it": "PRP", "its": "PRP$", "leaks": "VBZ", "fix": "VB", ".": "."}


def tag(text):
    words = split_words(text)
    return tuple(
        Token(start, end, TAGS.get(text[start:end].lower(), "NN"), opens)
        for start, end, opens in zip(words.starts, words.ends, words.sentence_starts, strict=True)
    )


def needs(text):
    """A sentence that opens with "This" leans on the one before it."""
    sentences = re.finditer(r"\S[^.\n]*\.?", text)
    return tuple(Need(*own.span(), *on.span(), 0.9) for on, own in pairwise(sentences) if own[0].startswith("This"))


class ToyResolver:
    """Links every "it" to the first "the <word>". It fails on POISON, and raises `stop` on HALT."""

    def __init__(self):
        self.seen = []
        self.stop = None

    def resolve(self, texts):
        if self.stop and any("HALT" in text for text in texts):
            raise self.stop
        if any("POISON" in text for text in texts):
            raise RuntimeError("cannot digest this")
        self.seen += texts
        return [Resolution(self._chains(text), tag(text), needs(text)) for text in texts]

    def _chains(self, text):
        first = re.search(r"\b[Tt]he \w+", text)
        later = [match for match in re.finditer(r"\b[Ii]ts?\b", text) if first and match.start() > first.end()]
        if not later:
            return ()
        return (Chain((Mention(*first.span()), *(Mention(*match.span(), 0, 0.9) for match in later))),)
