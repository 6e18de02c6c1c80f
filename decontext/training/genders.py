"""Swapping the genders in a labelled text, so that a model learns no job or deed as a man's or a woman's."""

import random
import re
from functools import cache

from decontext.corpora.document import Document
from decontext.corpora.editing import replace_words
from decontext.syntax.word_lists import word_lists

_PAIRS = """he she himself herself man woman men women boy girl boys girls father mother fathers mothers son daughter
sons daughters brother sister brothers sisters husband wife husbands wives uncle aunt nephew niece dad mom guy lady
grandfather grandmother grandson granddaughter boyfriend girlfriend king queen prince princess mr ms sir madam
male female actor actress chairman chairwoman spokesman spokeswoman businessman businesswoman""".split()
_OPPOSITES = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True)) | dict(zip(_PAIRS[1::2], _PAIRS[::2], strict=True))
_OPPOSITES |= {"him": "her", "hers": "his", "mrs": "mr", "mum": "dad"}
# "her" is an object, and "his" stands alone, before punctuation or one of these words.
_NO_NOUN_FOLLOWS = re.compile(
    r"(?!\s+[\w\"“$])|\s+(?:a|an|the|to|in|on|at|of|for|from|with|by|about|as|and|or|but|that|this|if|when|what|how"
    r"|why|up|out|off|into|again|so|some|is|was|i|you|it|because|after|before)\b"
)
_GENDERED = re.compile(r"\b(?:he|him|his|she|her|hers)\b", re.IGNORECASE)
_ALSO_WORDS = frozenset("will may june april august mark bill an in so my many long young love see".split())


def swap_genders(document: Document, generator: random.Random) -> Document:
    """Swap pronouns, gendered nouns and first names. A text without "he" or "she" stays as it is."""
    text, sexes = document.text, word_lists().first_names
    if not _GENDERED.search(text):
        return document
    common = _ALSO_WORDS.union(re.findall(r"\b[a-z]+\b", text))
    names: dict[str, str] = {}
    replacements = []
    for match in re.finditer(r"\b[A-Z]?[a-z]+\b", text):
        word = match.group().lower()
        if word in ("her", "his"):
            alone = _NO_NOUN_FOLLOWS.match(text, match.end())
            new = {"her": "him", "his": "hers"}[word] if alone else {"her": "his", "his": "her"}[word]
        elif word in _OPPOSITES:
            new = _OPPOSITES[word]
        elif word in sexes and word not in common:
            new = names.setdefault(word, generator.choice(first_names("female" if sexes[word] == "male" else "male")))
        else:
            continue
        replacements.append((match.span(), new if match.group().islower() else new.capitalize()))
    return replace_words(document, replacements)


@cache
def first_names(sex: str) -> list[str]:
    return [name for name, its_sex in word_lists().first_names.items() if its_sex == sex and name not in _ALSO_WORDS]
