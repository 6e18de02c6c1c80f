"""A text's tagged words, as the rewriting rules read them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from decontext.markup.view import Protected, View
from decontext.resolution import Token

FINITE_TAGS = frozenset({"VBZ", "VBP", "VBD", "MD"})
REACH = 60  # no rule looks further than this many words, so a text without stops costs linear time


@dataclass(frozen=True, slots=True)
class Word:
    """A word of the visible text with its Penn tag and the number of its sentence."""

    start: int
    end: int
    text: str
    form: str  # lower case, with a straight apostrophe
    tag: str
    sentence: int
    protected: Protected | None = None

    @property
    def is_noun(self) -> bool:
        return self.tag.startswith("NN")

    @property
    def is_name(self) -> bool:
        return self.tag.startswith("NNP")

    @property
    def is_verb(self) -> bool:
        return self.tag.startswith("VB") or self.tag == "MD"

    @property
    def is_punctuation(self) -> bool:
        return self.protected is None and not any(map(str.isalnum, self.text))


WordRun = tuple[Word, ...]
NO_WORD = Word(-1, -1, "", "", "", -1)


class Passage:
    """A text as a list of words. A protected range counts as one word, a name, so no rule can reach inside it."""

    def __init__(self, view: View, tokens: Sequence[Token]) -> None:
        self.view, self.text = view, view.text
        self.words = list(_words(view, tokens))
        self._starts, self._ends = [word.start for word in self.words], [word.end for word in self.words]

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """The half-open range of words that a span touches."""
        return bisect_right(self._ends, start), bisect_left(self._starts, end)

    def word_at(self, index: int, offset: int) -> Word:
        """The word `offset` places from `index` in the same sentence, or `NO_WORD`."""
        other = index + offset
        inside = 0 <= other < len(self.words) and self.words[other].sentence == self.words[index].sentence
        return self.words[other] if inside else NO_WORD

    def after(self, index: int) -> list[Word]:
        """Return the rest of the sentence."""
        return [word for word in self.words[index + 1 : index + REACH] if word.sentence == self.words[index].sentence]

    def before(self, index: int) -> list[Word]:
        """Return the sentence so far, nearest word first."""
        earlier = reversed(self.words[max(index - REACH, 0) : index])
        return [word for word in earlier if word.sentence == self.words[index].sentence]

    def opens_sentence(self, index: int) -> bool:
        """Whether the word stands where any word would take a capital."""
        previous = self.before(index)
        return all(word.is_punctuation for word in previous) or self._opens_aside(index)

    def _opens_aside(self, index: int) -> bool:
        previous = self.word_at(index, -1)
        return previous.text in (*":([“‘-–—•", "--") or (
            previous.text in ('"', "'") and previous.end == self.words[index].start
        )

    def block_quote(self, index: int) -> int | None:
        """Return the number of the block quote that holds the word, or None."""
        quotes, start = self.view.block_quotes, self.words[index].start
        number = bisect_right(quotes, start, key=lambda quote: quote[0]) - 1
        return number if number >= 0 and start < quotes[number][1] else None

    @cached_property
    def quotations(self) -> list[int | None]:
        """For each word, the index of the mark that opened its quotation. A paragraph's end closes one."""
        result: list[int | None] = []
        opening, previous_end = None, 0
        for index, word in enumerate(self.words):
            if "\n" in self.text[previous_end : word.start]:
                opening = None
            spaced = not self.text[word.start - 1 : word.start].isalnum()
            if opening is None and word.text in ('"', "“", "'", "‘", "«") and spaced:
                opening = index
            elif opening is not None and word.text in _CLOSING_MARKS[self.words[opening].text]:
                opening = None
            result.append(opening)
            previous_end = word.end
        return result

    @cached_property
    def inner_spellings(self) -> frozenset[str]:
        """How words are spelled where their position asks for no capital."""
        return frozenset(word.text for index, word in enumerate(self.words) if not self.opens_sentence(index))


_CLOSING_MARKS = {'"': ('"', "”"), "“": ("”", '"'), "'": ("'", "’"), "‘": ("’", "'"), "«": ("»",)}


def _words(view: View, tokens: Sequence[Token]) -> Iterator[Word]:
    ranges = iter(view.protected)
    upcoming, sentence, position = next(ranges, None), 0, 0
    for token in (*tokens, Token(len(view.text), len(view.text) + 1, "")):
        sentence += token.starts_sentence and token.start >= position
        while upcoming is not None and upcoming.start < token.end:
            yield from _plain_word(view, max(token.start, position), upcoming.start, token.tag, sentence)
            block = upcoming.kind == "block"
            text = view.text[upcoming.start : upcoming.end]
            yield Word(upcoming.start, upcoming.end, text, "\0" + text, "NNP", sentence + block, upcoming)
            sentence += 2 * block
            position, upcoming = upcoming.end, next(ranges, None)
        yield from _plain_word(view, max(token.start, position), token.end, token.tag, sentence)
        position = max(position, token.end)


def _plain_word(view: View, start: int, end: int, tag: str, sentence: int) -> Iterator[Word]:
    if (text := view.text[start:end]).strip():
        yield Word(start, end, text, text.lower().replace("’", "'"), tag, sentence)
