"""A second mention is definite: "a visa" comes back as "the visa"."""

from decontext.rewriting.analysis import english, slot
from decontext.rewriting.analysis.passage import WordRun
from decontext.rewriting.analysis.phrase import find_head
from decontext.rewriting.antecedents import Choice

_QUANTITIES = [
    phrase.split()
    for phrase in (
        "quite a lot of, quite a few, quite a bit of, a whole lot of, a lot of, a couple of, a number of, a bunch of, "
        "a handful of, a ton of, a bit of, a great deal of, a few, a couple, lots of, plenty of, tons of, loads of"
    ).split(", ")
]
_INDEFINITES = [
    phrase.split()
    for phrase in (
        "a certain, a given, such a, such an, quite a, yet another, a, an, another, some, several, certain, various, "
        "numerous, multiple"
    ).split(", ")
]
_FOCUS_WORDS = frozenset("even just only also especially almost nearly about around approximately roughly".split())
_DEFINITES = frozenset("the this that these those".split())


def without_quantity(words: WordRun) -> WordRun:
    """Drop an opening "a lot of" or the like, since the noun after it gives the phrase its head and number."""
    return _without_prefix(words, _QUANTITIES)


def make_definite(words: WordRun, choice: Choice) -> tuple[bool, WordRun]:
    """Return whether to put "the" in front, and the words that follow it."""
    if len(words) > 1 and words[0].form in _FOCUS_WORDS and not words[0].is_name and words[1].text != "-":
        words = words[1:]
    rest = without_quantity(words)
    if rest == words and not _opens_a_name(words, choice):
        rest = _without_prefix(words, _INDEFINITES)
    if rest[0].tag in ("DT", "PRP$", "PDT") or rest[0].form in _DEFINITES:
        return False, rest
    return rest != words or _is_counted(words) or _needs_article(words, choice), rest


def _without_prefix(words: WordRun, prefixes: list[list[str]]) -> WordRun:
    forms = [word.form for word in words]
    for prefix in prefixes:
        if (
            forms[: len(prefix)] == prefix
            and len(words) > len(prefix)
            and words[len(prefix)].start != words[len(prefix) - 1].end
        ):
            return words[len(prefix) :]
    return words


def _opens_a_name(words: WordRun, choice: Choice) -> bool:
    """Whether the first word has a capital that its place does not explain, as in "A Tale of Two Cities"."""
    positional = words[0] != choice.antecedent.words[0] or choice.passage.opens_sentence(choice.antecedent.first)
    return words[0].text[0].isupper() and not positional


def _is_counted(words: WordRun) -> bool:
    is_numeral = words[0].form in english.NUMBER_WORDS or words[0].tag == "CD"
    counts = len(words) > 1 and words[1].start != words[0].end  # not "3-D printers"
    head = find_head(words)
    return is_numeral and counts and (head.tag in ("NNS", "NNPS") or words[0].form in ("one", "1"))


def _needs_article(words: WordRun, choice: Choice) -> bool:
    """Whether a bare noun gains "the", which it does where the slot was definite."""
    if find_head(words).tag == "NNP" or any(word.tag == "POS" for word in words[:3]):
        return False
    replaces_definite = choice.mention.words[0].form in _DEFINITES and (
        len(choice.mention.words) > 1 or choice.mention.words[0].form in ("these", "those")
    )
    return replaces_definite or slot.follows_partitive(choice)
