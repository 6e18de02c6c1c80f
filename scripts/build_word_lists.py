"""Derive `resolvers/word-lists/lists.json` from WordNet 3.0 and the 1990 US Census's first names.

    python scripts/build_word_lists.py WORDNET CENSUS

WORDNET holds `data.noun` and its siblings, and CENSUS holds `dist.male.first` and `dist.female.first`.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from decontext.support.files import write_text
from decontext.syntax.word_lists import WORD_LISTS

ANIMAL, ARTIFACT, GROUP, LOCATION, PERSON = 5, 6, 14, 15, 18  # WordNet's lexicographer files
# A gloss says whom it means in its first few words: "a female sovereign", "the wife of a duke".
GLOSSES = {
    "female": re.compile(r"(?:\S+ ){0,3}?(?:woman|female|girl|wife|mother|daughter|sister)\b(?!'| or )"),
    "male": re.compile(r"(?:\S+ ){0,3}?(?:man|male|boy|husband|father|son|brother)\b(?!'| or )"),
}
CLEAR_MAJORITY = 9  # how many times as common a name must be for one sex


@dataclass(frozen=True)
class Synset:
    file: int
    words: list[str]
    pointers: list[tuple[str, str, str]]  # symbol, offset, part of speech
    gloss: str


def records(path: Path) -> Iterator[str]:
    return (line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith(" "))


def read_synsets(path: Path) -> dict[str, Synset]:
    synsets = {}
    for line in records(path):
        head, _, gloss = line.partition(" | ")
        fields = head.split()
        end = 4 + 2 * int(fields[3], 16)
        pointers = [(fields[at], fields[at + 1], fields[at + 2]) for at in range(end + 1, len(fields) - 3, 4)]
        synsets[fields[0]] = Synset(int(fields[1]), fields[4:end:2], pointers, gloss)
    return synsets


def noun_lists(wordnet: Path, nouns: dict[str, Synset]) -> dict[str, list[str]]:
    """Each common noun goes by its most frequent senses."""

    def is_organisation(synset: Synset) -> bool:
        parents = (nouns[offset] for symbol, offset, _ in synset.pointers if symbol == "@")
        return "organization" in synset.words or any(map(is_organisation, parents))

    lists = defaultdict(list)
    for line in records(wordnet / "index.noun"):
        word, _, senses, *rest = line.split()
        common = [nouns[offset] for offset in rest[-int(senses) :] if word in nouns[offset].words]
        if not common or not word.isalpha() or any(symbol == ";u" for symbol, _, _ in common[0].pointers):
            continue  # a usage note marks slang and slurs
        files = [synset.file for synset in common]
        if files[0] == ANIMAL or (PERSON in files[:2] and ARTIFACT in files[:3]):  # "a driver" is "he" or "it"
            lists["either"].append(word)
        elif files[0] == PERSON:
            lists[next((sex for sex, gloss in GLOSSES.items() if gloss.match(common[0].gloss)), "person")] += [word]
        elif any(synset.file == GROUP and is_organisation(synset) for synset in common[:2]):
            lists["organisation"].append(word)
    return lists


def demonyms(adjectives: dict[str, Synset], nouns: dict[str, Synset]) -> dict[str, str]:
    """Adjectives that pertain to a named place, with that place."""
    return {
        word.lower(): nouns[offset].words[0].replace("_", " ").lower()
        for synset in adjectives.values()
        for symbol, offset, kind in synset.pointers
        if (symbol, kind) == ("\\", "n") and nouns[offset].file == LOCATION
        for word in synset.words
        if word.isalpha() and word.istitle()
    }


def first_names(census: Path) -> dict[str, list[str]]:
    male, female = (
        {line.split()[0].lower(): float(line.split()[1]) for line in records(census / f"dist.{sex}.first")}
        for sex in ("male", "female")
    )
    return {
        f"{sex}_names": sorted(name for name, share in own.items() if share > CLEAR_MAJORITY * other.get(name, 0))
        for sex, own, other in (("male", male, female), ("female", female, male))
    }


def main(wordnet: Path, census: Path) -> None:
    nouns = read_synsets(wordnet / "data.noun")
    lists = noun_lists(wordnet, nouns) | first_names(census)
    places = demonyms(read_synsets(wordnet / "data.adj"), nouns)
    write_text(WORD_LISTS, json.dumps({**lists, "demonyms": places}, sort_keys=True) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("census", type=Path)
    main(**vars(parser.parse_args()))
