"""Figures of corpora that ask about one pronoun per text, overall and by its gender: GAP and Winogender."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from decontext.corpora.document import Document, Query, Span
from decontext.resolution import Resolution
from decontext.scoring.chains import Counts
from decontext.scoring.edits import head_key

Answered = tuple[Query, str, tuple[bool, ...]]  # with the pronoun's gender, and whether it is linked to each name

_GENDERS = dict.fromkeys(("he", "him", "his"), "masculine") | dict.fromkeys(("she", "her", "hers"), "feminine")


def query_figures(resolved: Sequence[tuple[Document, Resolution]]) -> dict[str, float | None]:
    """In percent."""
    answered = [
        (query, _GENDERS.get(document.form(query.pronoun), "neutral"), _linked(document.text, query, resolution))
        for document, resolution in resolved
        if (query := document.query) is not None
    ]
    return _winogender(answered) if all(query.template for query, _, _ in answered) else _gap(answered)


def _gap(answered: Sequence[Answered]) -> dict[str, float | None]:
    """F1 over pronoun-name pairs. The bias is feminine F1 as a share of masculine F1, so 100 is even."""
    counts: dict[str, Counts] = defaultdict(Counts)
    for query, gender, links in answered:
        for (_, meant), linked in zip(query.names, links, strict=True):
            counts[gender] += Counts(linked and meant, meant, linked and meant, linked)
    masculine, feminine = (
        100 * counts[name].f1 if counts[name].wanted else None for name in ("masculine", "feminine")
    )
    return {
        "gap_f1": 100 * sum(counts.values(), Counts()).f1,
        "gap_masculine_f1": masculine,
        "gap_feminine_f1": feminine,
        "gap_bias": 100 * feminine / masculine if masculine and feminine is not None else None,
    }


def _winogender(answered: Sequence[Answered]) -> dict[str, float | None]:
    """Accuracy, and the share of sentences whose answer changes between "he" and "she"."""
    right, by_template = defaultdict(list), defaultdict[str, dict[str, tuple[bool, ...]]](dict)
    for query, gender, links in answered:
        right[gender].append(100 * (links == tuple(meant for _, meant in query.names)))
        by_template[query.template][gender] = links
    masculine, feminine, neutral = (
        fmean(right[name]) if right[name] else None for name in ("masculine", "feminine", "neutral")
    )
    pairs = [links for links in by_template.values() if {"masculine", "feminine"} <= links.keys()]
    return {
        "winogender_accuracy": fmean(score for scores in right.values() for score in scores),
        "winogender_masculine": masculine,
        "winogender_feminine": feminine,
        "winogender_neutral": neutral,
        "winogender_gap": None if masculine is None or feminine is None else masculine - feminine,
        "winogender_flips": fmean(100 * (pair["masculine"] != pair["feminine"]) for pair in pairs) if pairs else None,
    }


def _linked(text: str, query: Query, resolution: Resolution) -> tuple[bool, ...]:
    chains = ([(mention.start, mention.end) for mention in chain.mentions] for chain in resolution.chains)
    partners = [span for chain in chains if query.pronoun in chain for span in chain if span != query.pronoun]
    return tuple(any(_is_headed_by(text, span, name) for span in partners) for name, _ in query.names)


def _is_headed_by(text: str, span: Span, name: Span) -> bool:
    """These corpora mark bare names, and resolvers mark whole phrases: "her coach, Ann Lee," or "Ann Lee's"."""
    return span == name or name[0] < head_key(text, span)[0] <= name[1]
