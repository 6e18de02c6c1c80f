"""Tells the capitals that a title or a heading has only by its style from those of names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path

from decontext.rewriting.analysis import english
from decontext.rewriting.analysis.word import Word
from decontext.syntax.word_lists import word_lists

COMMON_WORDS = Path(__file__).with_name("common_words.txt")  # written by scripts/build_common_words.py

_MINOR_TAGS = frozenset({"DT", "IN", "CC", "TO", "RP", "POS"})  # title case leaves these in small letters
_COMMON_TAGS = {"NNP": "NN", "NNPS": "NNS"}


def mark_heading_capitals(heading: Sequence[Word], spellings: frozenset[str], *, has_people: bool) -> Iterator[Word]:
    """Yield the heading's words, with those that are no names marked and tagged as common nouns.

    `spellings` holds the words of the running text, where their place asks for no capital. `has_people` says
    that it speaks of a "he" or a "she", so that "Bill Gates" may be a person, while "Page Size" elsewhere is not.
    """
    spelled = [word for word in heading if word.text[0].isalpha() and not word.protected]
    is_title_case = all(not word.text.islower() or word.tag in _MINOR_TAGS for word in spelled)
    shouts = len(spelled) > 2 and all(word.text.isupper() for word in spelled)
    for is_nominal, group in groupby(heading, lambda word: word.is_noun or word.tag == "JJ"):
        run = [(word, _is_name(word, spellings, shouts=shouts)) for word in group]
        if has_people and len(run) == 2 and run[1][0].is_name and run[0][0].form in word_lists().first_names:
            run = [(word, word.text[0].isupper()) for word, _ in run]
        # "Tower" is a common word, but not in "Eiffel Tower".
        holds_name = is_nominal and any(is_name and word.text.istitle() for word, is_name in run)
        for word, is_name in run:
            is_styled = word.text[0].isupper() and not word.protected and (is_title_case or word in spelled[:1])
            is_part_of_name = holds_name and word.is_name and word.form not in spellings
            is_name = is_name or is_part_of_name or (not is_title_case and _opens_name(word, run))
            yield (
                replace(word, tag=_COMMON_TAGS.get(word.tag, word.tag), has_heading_capital=True)
                if is_styled and not is_name
                else word
            )


def _opens_name(word: Word, run: Sequence[tuple[Word, bool]]) -> bool:
    return word.is_name and len(run) > 1 and run[1][0].text[0].isupper()


def _is_name(word: Word, spellings: frozenset[str], *, shouts: bool) -> bool:
    if word.text.islower():
        return False
    if not (shouts or word.text.istitle()) or word.form in english.ALWAYS_CAPITALISED or word.text == "I":
        return True  # "API", "GitHub"
    if (word.text in spellings) != (word.form in spellings) and word.is_noun:
        return word.text in spellings
    return (word.is_name or shouts) and word.tag not in _MINOR_TAGS | {"PRP$"} and not _is_common(word.form)


def _is_common(form: str) -> bool:
    """Whether the word, or its stem, is mostly written in small letters."""
    stems = {form, form.removesuffix("s"), form.removesuffix("ing"), form.removesuffix("ing") + "e"}
    return any(
        stem in _common_words() for stem in stems | {stem.removeprefix("re") for stem in stems} if len(stem) > 2
    )


@cache
def _common_words() -> frozenset[str]:
    return frozenset(COMMON_WORDS.read_text(encoding="utf-8").split())
