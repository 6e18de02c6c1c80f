"""Turns a resolver's tokens into the words that the rules read."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from decontext.markup.sentences import split_sentences
from decontext.markup.view import Protected, View
from decontext.resolution import Token

FINITE_TAGS = frozenset({"VBZ", "VBP", "VBD", "MD"})

# The tokens that one of these touches are one word, so that no rule cuts a label at its bracket or its dot.
_LABEL = re.compile(
    r"""
      \w['′’]{0,2} (?:\([^\s()]{0,12}\)){1,6}                     # 401(k), 6(1)(f), f'(x), print()
    | \b[^\W\d] (?:\([^()\n]{1,20}\) | \[[^\W\d]\w{0,8}\] | \[0\])  # f(x, y), a[i]
    | \d\ (?:\((?:[a-z]|[ivx]{2,4}|\d)\)){1,4}                    # Section 4 (b)
    | (?<![^\s(]) (?:\.|--|~?/) (?:[a-z]|[A-Z]{2}) [\w/-]{1,60}   # .NET, --force, /etc/hosts
    | \w,\ (?:Inc|Ltd|LLC|Corp|Jr|Sr)\b                           # Food, Inc.
    | \w::\w
    """,
    re.VERBOSE,
)
_CERTAIN_TAGS = {"'re": "VBP", "'ve": "VBP", "'m": "VBP", "'ll": "MD", "n't": "RB"}  # whatever a tagger says
_ABBREVIATED = re.compile(r"vs?|[A-Z][a-z]{0,3}")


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
    has_heading_capital: bool = False  # it would be in small letters outside its heading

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


def read_words(view: View, tokens: Sequence[Token]) -> list[Word]:
    """Return the words in order. A label is one word, and so is each protected range, which counts as a name."""
    if not tokens:
        return []
    words = list(_around_protected(view, tokens, _sentence_starts(view, tokens)))
    spans = [match.span() for match in _LABEL.finditer(view.text)] + list(_abbreviations(words))
    return _joined(view.text, words, sorted(spans))


def _sentence_starts(view: View, tokens: Sequence[Token]) -> list[int]:
    """Return the starts of the sentences that chunks are cut by, and of those inside a title, an aside or a quote."""
    starts = {sentence.start for sentence in split_sentences(view)}
    for token in tokens:
        is_plain_opener = token.tag in ("DT", "PRP", "PRP$") and view.text[token.start : token.end].istitle()
        if token.starts_sentence and (is_plain_opener or view.in_title(token.start)):
            starts.add(token.start)
    starts.update(edge for item in view.protected if item.kind == "block" for edge in (item.start, item.end))
    return sorted(starts)


def _around_protected(view: View, tokens: Sequence[Token], sentence_starts: list[int]) -> Iterator[Word]:
    def plain(start: int, end: int, tag: str) -> Iterator[Word]:
        if (text := view.text[start:end]).strip():
            form = _form(text)
            yield Word(start, end, text, form, _CERTAIN_TAGS.get(form, tag), bisect_right(sentence_starts, start))

    ranges = iter(view.protected)
    upcoming, position = next(ranges, None), 0
    for token in (*tokens, Token(len(view.text), len(view.text) + 1, "")):
        while upcoming is not None and upcoming.start < token.end:
            yield from plain(max(token.start, position), upcoming.start, token.tag)
            text, sentence = view.text[upcoming.start : upcoming.end], bisect_right(sentence_starts, upcoming.start)
            yield Word(upcoming.start, upcoming.end, text, "\0" + text, "NNP", sentence, upcoming)
            position, upcoming = upcoming.end, next(ranges, None)
        yield from plain(max(token.start, position), token.end, token.tag)
        position = max(position, token.end)


def _abbreviations(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Yield the spans of short words whose dot ends no sentence: "Roe v. Wade", "E. coli", "No. 5"."""
    for word, dot, following in zip(words, words[1:], words[2:], strict=False):
        goes_on = following.sentence == word.sentence and following.start > dot.end and not following.is_punctuation
        if dot.text == "." and dot.start == word.end and goes_on and _ABBREVIATED.fullmatch(word.text):
            yield word.start, dot.end


def _joined(text: str, words: list[Word], spans: Sequence[tuple[int, int]]) -> list[Word]:
    """Make one noun of the words that each span touches."""
    starts, ends = [word.start for word in words], [word.end for word in words]
    joined: list[Word] = []
    position = 0
    for start, end in spans:
        first, last = max(bisect_right(ends, start), position), bisect_left(starts, end)
        parts = words[first:last]
        if len(parts) > 1 and not any(part.protected for part in parts):
            whole = text[parts[0].start : parts[-1].end]
            is_name = whole.endswith(".") or not (parts[0].is_noun or whole[0].isalnum())
            tag = "NNP" if is_name else parts[0].tag if parts[0].is_noun else "NN"
            joined += [
                *words[position:first],
                replace(parts[0], end=parts[-1].end, text=whole, form=_form(whole), tag=tag),
            ]
            position = last
    return joined + words[position:]


def _form(text: str) -> str:
    return text.lower().replace("’", "'")
