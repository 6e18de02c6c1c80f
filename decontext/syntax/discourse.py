"""A text's phrases, who speaks each, and the earlier phrases that each may refer to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from decontext.syntax.attributes import THIRD
from decontext.syntax.phrases import Kind, Phrase, find_phrases
from decontext.syntax.tree import Node, Parse
from decontext.syntax.word_lists import word_lists

# These bounds keep the work linear in a text's length.
_NEAR_SENTENCES, _NEAR_PHRASES, _PER_KEY, _KEYS = 3, 40, 8, 6
_REPORTING = re.compile(
    r"(?:say|tell|ask|add|writ|repl|explain|stat|not|claim|argu|answer|shout|whisper)(?:e|s|es|ed|ied|ies)?|said|told|wrote"
)
_ROLE_ORDER = {"nsubj": 0, "nsubjpass": 0, "dobj": 1, "dative": 1, "attr": 1}
_LEVELLED = frozenset({"conj", "xcomp"})  # "buy it and try to open it": the verbs are as one


@dataclass(frozen=True)
class Discourse:
    """A parsed text with its mentions, their speakers and their candidate antecedents."""

    parse: Parse
    phrases: list[Phrase]
    speakers: dict[int, Phrase]  # by number of quotation, where the text says who speaks
    candidates: list[list[Phrase]]  # for each phrase, in the order in which to try them


def analyse(parse: Parse) -> Discourse:
    phrases = find_phrases(parse)
    speakers = _assign_speakers(parse, phrases)
    return Discourse(parse, phrases, speakers, list(_candidates(phrases)))


def acronym(phrase: Phrase) -> str:
    """The initials of a name of several words, or else nothing."""
    initials = "".join(node.text[0] for node in phrase.nodes if node.text.istitle() and node.tag != "DT")
    return initials if len(initials) > 1 and phrase.kind != Kind.PRONOUN else ""


def governor(phrase: Phrase) -> Node | None:
    """The verb of which the phrase is an argument, directly or through a preposition."""
    node = phrase.head.parent
    if node is not None and phrase.head.relation == "pobj":
        node = node.parent
    return node if node is not None and node.tag.startswith("VB") else None


def _assign_speakers(parse: Parse, phrases: list[Phrase]) -> dict[int, Phrase]:
    """Number the quotations. One's speaker is the subject of a reporting verb in a sentence that it touches."""
    numbers, count, inside, previous_end = [], 0, False, 0
    for node in parse.nodes:
        inside = inside and "\n\n" not in parse.text[previous_end : node.start]
        if node.text == '"':
            inside = not inside and not parse.text[node.start - 1 : node.start].isdigit()  # inches
            count += inside
        numbers.append(count * inside)
        previous_end = node.end
    reporters: dict[int, Phrase] = {}
    for phrase in phrases:
        phrase.speaker, verb = numbers[phrase.head.index], phrase.head.parent
        if not phrase.speaker and phrase.head.relation == "nsubj" and verb and _REPORTING.fullmatch(verb.lower):
            reporters.setdefault(verb.sentence, phrase)
    return {
        number: reporters[node.sentence]
        for node, number in zip(parse.nodes, numbers, strict=True)
        if number and node.sentence in reporters
    }


def _candidates(phrases: list[Phrase]) -> Iterator[list[Phrase]]:
    """The phrases of the last few sentences, and earlier ones that share a word with this one."""
    salience = [_salience(phrase) for phrase in phrases]
    clauses = [list(_clauses_above(phrase.head)) for phrase in phrases]
    postings: dict[str, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        sentence, keys = phrase.head.sentence, _keys(phrase)
        near = phrases[max(phrase.index - _NEAR_PHRASES, 0) : phrase.index]
        found = {other for other in near if sentence - other.head.sentence <= _NEAR_SENTENCES}
        for key in keys:
            found.update(postings[key][-_PER_KEY:])
            postings[key].append(phrase)
        climb = {node: steps for steps, node in enumerate(clauses[phrase.index])}
        ranks = {
            other: (
                sentence - other.head.sentence,
                next((climb[node] for node in clauses[other.index] if node in climb), 0),
                salience[other.index],
                other.index,
            )
            for other in found
        }
        yield sorted(found, key=ranks.__getitem__)


def _clauses_above(node: Node) -> Iterator[Node]:
    """Within a sentence, the search starts in the phrase's own clause and works outward (Hobbs 1978)."""
    return (above for above in node.ancestors() if above.tag.startswith("VB") or above.parent is None)


def _salience(phrase: Phrase) -> tuple[int, int]:
    """Breadth first, as far as dependencies show it: subjects, objects, then what is embedded ever deeper."""
    depth = sum(node.relation not in _LEVELLED for node in phrase.head.ancestors())
    return _ROLE_ORDER.get(phrase.head.relation, 2), depth


def _keys(phrase: Phrase) -> list[str]:
    if phrase.kind == Kind.PRONOUN:
        return [f"{phrase.attributes} {phrase.speaker * (phrase.attributes.person != THIRD)}"]
    keys = [phrase.head.lower, acronym(phrase).lower(), word_lists().demonyms.get(phrase.head.lower), phrase.text]
    keys += [node.lower for node in phrase.nodes if node.tag.startswith("NNP") and node.index < phrase.head.index]
    return [key for key in dict.fromkeys(keys) if key][:_KEYS]
