"""Penn-style word and sentence boundaries, as offsets into the untouched text.

Training and inference both cut text here, so a model never meets a tokenisation that it was not trained on.
"""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

_ABBREVIATIONS = "mr|mrs|ms|dr|prof|st|jr|sr|vs|inc|ltd|corp|co|approx|cf|fig|eq|vol|pp|mt|ph\\.d|al"
_CLITIC = r"(?:n['’]t|['’](?:s|re|ve|ll|d|m))(?![^\W_])"
# Every repeat is bounded, which keeps the scan linear and a word's piece count small.
_WORD = re.compile(
    rf"""
      (?:https?://|www\.)[^\s<>"]{{0,200}}[^\s<>".,;:!?)\]'’”]
    | [\w.+-]{{1,40}}@[\w-]{{1,40}}(?:\.[\w-]{{1,20}}){{1,4}}
    | (?:[a-z]\.){{2,8}} | (?:{_ABBREVIATIONS})\. | (?-i:[A-HJ-Z])\.(?=\ (?-i:[A-Z]))
    | (?<=\S){_CLITIC}
    | can(?=not\b)
    | \d{{1,20}}(?:[.,:/]\d{{1,20}}){{1,5}}
    | [^\W_]{{1,20}}?(?=n['’]t\b)
    | and/or | c\+\+ | [cf]\#
    | \w[\w\u0300-\u036f]{{0,40}}(?:(?:[&.](?=(?-i:[a-z0-9]))|&|(?!{_CLITIC})['’])\w{{1,20}}){{0,4}}
    | \.{{2,20}} | -{{2,20}} | [:;]-?[()](?!\S)
    | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
_STOP = re.compile(r"[.!?…]+")
_CLOSERS = frozenset("\"'”’)]*_")


@dataclass(frozen=True, slots=True)
class Words:
    """Parallel lists with an entry per word."""

    starts: list[int]
    ends: list[int]
    sentence_starts: list[bool]

    def __len__(self) -> int:
        return len(self.starts)

    def locate(self, span: tuple[int, int]) -> tuple[int, int]:
        """The first and the last word that a span of characters touches."""
        return bisect_right(self.ends, span[0]), bisect_left(self.starts, span[1]) - 1

    def between(self, first: int, end: int) -> "Words":
        return Words(self.starts[first:end], self.ends[first:end], self.sentence_starts[first:end])


def split_words(text: str) -> Words:
    """Cut `text` into words. Every character but white space lands in exactly one."""
    words = Words([], [], [])
    previous_end, stop = 0, ""
    for match in _WORD.finditer(text):
        word, gap = match.group(), text[previous_end : match.start()]
        words.sentence_starts.append(not words.starts or _starts_sentence(word, gap, stop))
        words.starts.append(match.start())
        words.ends.append(match.end())
        if _STOP.fullmatch(word):
            stop = word
        elif gap or word not in _CLOSERS:
            stop = ""
        else:
            stop = stop and stop + word
        previous_end = match.end()
    return words


def _starts_sentence(word: str, gap: str, stop: str) -> bool:
    """`stop` is the sentence-final punctuation before the gap, with its closing quotes and brackets, if any."""
    if "\n" in gap:
        # A lone line break before a small letter is hard wrapping.
        return bool(stop) or gap.count("\n") > 1 or not word[0].islower()
    if not stop or not gap or word in ",;:)":
        return False
    # People skip capitals, so a plain stop is enough; after an ellipsis or a closing quote the sentence often goes on.
    return stop in (".", "?", "!") or not word[0].islower()
