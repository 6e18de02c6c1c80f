"""A second mention is definite: "a visa" comes back as "the visa"."""

from decontext.lexicon import HE_AND_SHE
from decontext.rewriting.analysis import english, slot
from decontext.rewriting.analysis.phrase import find_head
from decontext.rewriting.analysis.word import FINITE_TAGS, NO_WORD, WordRun
from decontext.rewriting.antecedents import Choice
from decontext.rewriting.fitting.capitals import has_positional_capital
from decontext.rewriting.fitting.fragments import is_identifier
from decontext.syntax.word_lists import word_lists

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
        "a certain, a given, such a, such an, quite a, yet another, a, an, a(n), another, some, several, certain, "
        "various, numerous, multiple"
    ).split(", ")
]
_FOCUS_WORDS = frozenset("even just only also especially almost nearly about around approximately roughly".split())
_PERSONS = frozenset({"person", "male", "female"})
_DEFINITES = frozenset("the this that these those".split())


def without_quantity(words: WordRun) -> WordRun:
    """Drop an opening "a lot of" or the like, since the noun after it gives the phrase its head and number."""
    return _without_prefix(words, _QUANTITIES)


def names_a_group(words: WordRun) -> bool:
    """Whether the phrase is like "many breweries", which a later clause can take up as "these breweries"."""
    is_plain = len(words) > 1 and words[1].form not in ("of", "than", "more", "other") and words[1].text != "-"
    return words[0].form in ("many", "most", "more", "all") and is_plain and find_head(words).tag == "NNS"


def is_negated_indefinite(choice: Choice) -> bool:
    """Whether the antecedent is like "a car" in "I don't own a car", so that there is no "the car"."""
    before = [word for word in choice.passage.before(choice.antecedent.first)[:4] if not word.tag.startswith("VB")]
    is_negated = bool(before) and before[0].form in ("n't", "not", "never", "without")
    return is_negated and choice.antecedent.words[0].form in ("a", "an")


def has_another_speaker(choice: Choice) -> bool:
    """Whether "my" and "your" may mean someone else at the mention than in the antecedent."""
    return choice.passage.turn(choice.mention.first) != choice.passage.turn(choice.antecedent.first)


def is_later_article(words: WordRun, index: int, choice: Choice) -> bool:
    """Whether the word is the second "a" of "a hammer and a chisel", which turns into "the" with the first."""
    follows_joint = index > 0 and words[index - 1].form in ("and", "or", ",")
    is_plain = index + 1 < len(words) and words[index + 1].form not in ("few", "lot", "bit", "little", "of", "half")
    return (
        follows_joint and is_plain and words[index].form in ("a", "an", "some") and not is_negated_indefinite(choice)
    )


def choose_determiner(words: WordRun, choice: Choice, *, is_cut: bool, owner_is_known: bool) -> tuple[str, WordRun]:
    """Return the determiner to put in front, which may be empty, and the words that follow it.

    `is_cut` says that the words have lost a modifier, and `owner_is_known` that an opening "its" will be resolved.
    """
    if len(words) > 1 and words[0].form in _FOCUS_WORDS and not words[0].is_name and words[1].text != "-":
        words = words[1:]
    if is_negated_indefinite(choice):
        return "", words
    points_ahead = len(words) > 2 and (words[0].form, words[1].form) == ("the", "following")
    if points_ahead and not find_head(words).form.startswith(english.TIME_NOUNS):
        return "the", words[2:]  # it no longer follows
    is_speakers = words[0].form in ("my", "our", "your") and has_another_speaker(choice)
    if len(words) > 1 and (is_speakers or not owner_is_known):
        return _without_owner(words, choice)
    if names_a_group(words) and words[1].tag not in ("DT", "PRP$"):
        return "" if words[0].form == "all" and not is_cut else "these", words[1:]
    rest = without_quantity(words)
    if rest == words and not _opens_a_name(words, choice):
        rest = _without_prefix(words, _INDEFINITES)
    if rest[0].tag in ("DT", "PRP$", "PDT") or rest[0].form in _DEFINITES:
        return "", rest
    is_definite = rest != words or _is_counted(words) or _needs_article(words, choice, is_cut=is_cut)
    return "the" if is_definite else "", rest


def _without_owner(words: WordRun, choice: Choice) -> tuple[str, WordRun]:
    """Turn "my pump" into "the pump". A person is "your wife" in the answer to a question, and else left as it is."""
    rest = words[2:] if words[1].form == "own" and len(words) > 2 else words[1:]
    head = find_head(words).form
    is_person = bool(_PERSONS & {word_lists().nouns.get(form) for form in (head, head.removesuffix("s"))})
    if not is_person and slot.pronoun(choice) not in HE_AND_SHE:
        return "the", rest
    passage, first = choice.passage, choice.antecedent.first
    is_asked = passage.view.in_title(words[0].start) or any(word.text == "?" for word in passage.after(first)[-1:])
    return ("your", rest) if is_asked and words[0].form in ("my", "our") else ("", words)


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
    return words[0].text[0].isupper() and not positional and not words[0].has_heading_capital


def _is_counted(words: WordRun) -> bool:
    is_numeral = words[0].form in english.NUMBER_WORDS or words[0].tag == "CD"
    counts = len(words) > 1 and words[1].start != words[0].end  # not "3-D printers"
    head = find_head(words)
    return is_numeral and counts and (head.tag in ("NNS", "NNPS") or words[0].form in ("one", "1"))


def _needs_article(words: WordRun, choice: Choice, *, is_cut: bool) -> bool:
    """Whether a bare noun gains "the": where the slot was definite, or it meant particular things and no kind."""
    head = find_head(words)
    if head.tag == "NNP" or any(word.tag == "POS" for word in words[:3]):
        return False
    replaces_definite = choice.mention.words[0].form in _DEFINITES and (
        len(choice.mention.words) > 1 or choice.mention.words[0].form in ("these", "those")
    )
    if replaces_definite or slot.follows_partitive(choice):
        return True
    has_own_capital = not head.has_heading_capital and not (is_cut and has_positional_capital(choice))
    is_product = len(words) == 1 and head.text != head.form and has_own_capital
    if (
        head.is_name
        or is_product
        or is_identifier(head)
        or words[0].tag == "VBG"
        or words[0].form in english.QUANTIFIERS
    ):
        return False
    if heading := choice.passage.heading(choice.antecedent.first):
        # A heading that is no sentence drops its articles: "Retry queue".
        is_sentence = any(word.tag in FINITE_TAGS or word.text == "?" for word in heading)
        return is_cut or (not is_sentence and head.tag == "NN" and not head.form.endswith(english.MASS_ENDINGS))
    return is_cut or _is_particular(choice)


def _is_particular(choice: Choice) -> bool:
    """Whether a bare noun means certain things and no kind: "I ordered screws", "there are ants", "water leaked"."""
    passage, phrase = choice.passage, choice.antecedent
    before = [
        word for word in passage.before(phrase.first)[:3] if word.form not in ("me", "us", "him", "them", "also")
    ]
    verb, earlier, *_ = (*before, NO_WORD, NO_WORD)
    is_abstract = phrase.head.form.endswith(english.MASS_ENDINGS)
    if (own_verb := passage.word_at(phrase.end - 1, 1)).tag in FINITE_TAGS:
        happened = own_verb.tag == "VBD" and not english.ATTITUDE_VERBS.fullmatch(own_verb.form)
        return happened and slot.next_word(choice).tag == "VBD" and not is_abstract
    if earlier.tag == "EX":
        return True
    is_past = verb.tag == "VBD" or (verb.tag == "VBN" and earlier.form in ("have", "has", "had", "'ve"))
    is_order = verb.tag == "VB" and earlier.form in ("", ",", "and", "then", "first", "now", "just")
    return (is_past or (is_order and not is_abstract)) and not english.ATTITUDE_VERBS.fullmatch(verb.form)
