"""Text to paste, spelled twice: as a reader sees it, and as the source's markup writes it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from decontext.markup.view import View
from decontext.rewriting.analysis.word import Word

_IDENTIFIER = re.compile(r"^[a-z].*(?:[._/]\w|\d|\((?!s\))|::)")  # config.yaml, max_size, utf8, print()


@dataclass(frozen=True)
class Fragment:
    """A word to paste, as a reader sees it (`text`) and as the markup writes it (`source`)."""

    text: str
    source: str
    spaced: bool = True  # from the fragment before it
    keeps_case: bool = False

    @classmethod
    def literal(cls, text: str, *, spaced: bool = True) -> "Fragment":
        return cls(text, text, spaced)

    def with_initial(self, initial: str) -> "Fragment":
        if self.keeps_case or self.source[0] != self.text[0]:
            return self
        return replace(self, text=initial + self.text[1:], source=initial + self.source[1:])

    def in_small_letters(self) -> "Fragment":
        return Fragment(self.text.lower(), self.source.lower(), self.spaced) if self.text == self.source else self


def is_identifier(word: Word) -> bool:
    """Whether the word is a name from code, which takes no capital and no article."""
    return bool(_IDENTIFIER.search(word.text))


def copy_word(view: View, word: Word, previous: Word | None) -> Fragment:
    """Copy a word without its emphasis or link, which a paste could leave open. Code keeps its delimiters."""
    spaced = previous is None or any(map(str.isspace, view.text[previous.end : word.start]))
    if word.protected and word.protected.source:
        return Fragment(word.text, view.source[slice(*word.protected.source)], spaced, keeps_case=True)
    mixed_case = word.text[1:] != word.text[1:].lower()
    keeps_case = bool(word.protected) or mixed_case or is_identifier(word)
    return Fragment(word.text, view.written(word.start, word.end), spaced, keeps_case)


def spell(fragments: Sequence[Fragment]) -> tuple[str, str]:
    """Join the fragments, and return the visible text and the source text."""
    gaps = [" " * (fragment.spaced and index > 0) for index, fragment in enumerate(fragments)]
    return (
        "".join(gap + fragment.text for gap, fragment in zip(gaps, fragments, strict=True)),
        "".join(gap + fragment.source for gap, fragment in zip(gaps, fragments, strict=True)),
    )
