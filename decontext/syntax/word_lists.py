"""The bundled word lists."""

import json
from dataclasses import dataclass
from functools import cache

from decontext.support.locations import BUNDLED

WORD_LISTS = BUNDLED / "word-lists" / "lists.json"


@dataclass(frozen=True)
class WordLists:
    """All in small letters."""

    nouns: dict[str, str]  # to person, male, female, organisation, or either for what may be "he" or "it"
    first_names: dict[str, str]  # to male or female
    demonyms: dict[str, str]  # to the place


@cache
def word_lists() -> WordLists:
    lists = json.loads(WORD_LISTS.read_text(encoding="utf-8"))
    return WordLists(
        {word: kind for kind in ("person", "male", "female", "either", "organisation") for word in lists[kind]},
        {name: sex for sex in ("male", "female") for name in lists[f"{sex}_names"]},
        lists["demonyms"],
    )
