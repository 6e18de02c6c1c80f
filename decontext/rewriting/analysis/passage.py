"""A text's tagged words, as the rewriting rules read them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

from decontext.lexicon import HE_AND_SHE
from decontext.markup.view import View
from decontext.resolution import Token
from decontext.rewriting.analysis.headings import mark_heading_capitals
from decontext.rewriting.analysis.word import NO_WORD, Word, read_words

REACH = 60  # no rule looks further than this many words, so a text without stops costs linear time

_CLOSING_MARKS = {'"': ('"', "”"), "“": ("”", '"'), "'": ("'", "’"), "‘": ("’", "'"), "«": ("»",)}
_NEW_TURN = re.compile(
    r"""
      ^[^\w\n]{0,3} (?:\d[\d:/.,\ -]{3,20}(?:[ap]m)?\]?\ {0,2})?            # a time
      (?: <[^\s>]{1,30}> | [\w@.'-]{1,20}(?:\ [\w.'\#-]{1,20}){0,2} (?:\ ?[(\[][^\n)\]]{1,30}[)\]])? : (?!\S) )
    | \b[QA]: | \bwrote:\r?$
    | (?<=\?) \ {0,2}\r?$                                                   # the answer to a question follows
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)


class Passage:
    """A text as a list of words, with its sentences, headings, quotations and speakers' turns."""

    def __init__(self, view: View, tokens: Sequence[Token]) -> None:
        self.view, self.text = view, view.text
        self.words = read_words(view, tokens)
        self._starts, self._ends = [word.start for word in self.words], [word.end for word in self.words]
        headings = [(0, view.context_end), *((heading.start, heading.end) for heading in view.headings)]
        self._headings = [range(*self.locate(start, end)) for start, end in headings if start < end]
        has_people = any(word.form in HE_AND_SHE for word in self.words)
        for heading in self._headings:
            span = slice(heading.start, heading.stop)
            self.words[span] = mark_heading_capitals(self.words[span], self.inner_spellings, has_people=has_people)

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """Return the half-open range of words that a span touches."""
        return bisect_right(self._ends, start), bisect_left(self._starts, end)

    def word_at(self, index: int, offset: int) -> Word:
        """Return the word `offset` places from `index` in the same sentence, or `NO_WORD`."""
        other = index + offset
        inside = 0 <= other < len(self.words) and self.words[other].sentence == self.words[index].sentence
        return self.words[other] if inside else NO_WORD

    def after(self, index: int) -> list[Word]:
        """Return the rest of the sentence."""
        end = bisect_right(self.words, self.words[index].sentence, index, key=_sentence)
        return self.words[index + 1 : min(end, index + REACH)]

    def before(self, index: int) -> list[Word]:
        """Return the sentence so far, nearest word first."""
        first = bisect_left(self.words, self.words[index].sentence, 0, index, key=_sentence)
        return self.words[max(first, index - REACH) : index][::-1]

    def opens_sentence(self, index: int) -> bool:
        """Whether the word stands where any word would take a capital: also in an aside, a list or a table cell."""
        word, previous = self.words[index], self.word_at(index, -1)
        if (
            previous is NO_WORD
            or "\n" in self.text[previous.end : word.start]
            or "\t" in self.text[previous.end : word.start]
        ):
            return True
        if previous.text in (*":([“‘-–—•|.!?…", "--", "..."):
            return True
        if previous.text in ('"', "'") and previous.end == word.start:
            return True
        before = self.before(index) if previous.is_punctuation else [previous]
        is_list_marker = previous.text == ")" and len(before) <= 3
        return is_list_marker or all(other.is_punctuation for other in before)

    def heading(self, index: int) -> Sequence[Word]:
        """Return the words of the title or the heading that holds the word, or none."""
        number = bisect_right(self._headings, index, key=lambda heading: heading.start) - 1
        found = self._headings[number] if number >= 0 else range(0)
        return self.words[found.start : min(found.stop, found.start + REACH)] if index in found else ()

    def block_quote(self, index: int) -> int | None:
        """Return the number of the block quote that holds the word, or None."""
        quotes, start = self.view.block_quotes, self.words[index].start
        number = bisect_right(quotes, start, key=lambda quote: quote[0]) - 1
        return number if number >= 0 and start < quotes[number][1] else None

    def turn(self, index: int) -> int:
        """Return the number of the word's turn. A speaker's label, a question or a heading may bring a new speaker."""
        return bisect_right(self._turn_starts, self.words[index].start)

    @cached_property
    def _turn_starts(self) -> list[int]:
        after_headings = [self._ends[heading[-1]] for heading in self._headings if heading]
        return sorted([*(match.end() for match in _NEW_TURN.finditer(self.text)), *after_headings])

    @cached_property
    def quotations(self) -> list[int | None]:
        """For each word, the index of the mark that opened its quotation. A paragraph's end closes one."""
        result: list[int | None] = []
        opening, previous_end = None, 0
        for index, word in enumerate(self.words):
            if self.text.count("\n", previous_end, word.start) > (self.view.markup == "text"):
                opening = None
            spaced = not self.text[word.start - 1 : word.start].isalnum()
            if opening is None and word.text in _CLOSING_MARKS and spaced and self._may_open(index):
                opening = index
            elif opening is not None and word.text in _CLOSING_MARKS[self.words[opening].text]:
                opening = None
            result.append(opening)
            previous_end = word.end
        return result

    def _may_open(self, index: int) -> bool:
        """An apostrophe, as in "the '90s", opens no quotation, and neither does a stray closing mark."""
        mark = self.words[index]
        if mark.text in "'‘":
            return any(word.text in "'’" for word in self.words[index + 1 : index + REACH])
        return not self.text[mark.end : mark.end + 1].isspace() or self.text[mark.start - 1 : mark.start].isspace()

    @cached_property
    def inner_spellings(self) -> frozenset[str]:
        """How words are spelled where their place asks for no capital."""
        return frozenset(
            word.text
            for index, word in enumerate(self.words)
            if word.text.islower() or not (word.is_punctuation or self.opens_sentence(index) or self.heading(index))
        )


def _sentence(word: Word) -> int:
    return word.sentence
