"""Our own format: a JSON object per document, with spans over tokens."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, get_args

from decontext.corpora import gap, needs, winogender
from decontext.corpora.document import Document, Span, Unlabelled

_UNTYPED = "EVENT"


def read(lines: Iterable[str]) -> Iterator[Document]:
    for line in lines:
        if line.strip():
            record = json.loads(line)
            try:
                if "Pronoun" in record:
                    yield gap.document(record)
                elif "needs" in record:
                    yield needs.document(record)
                else:
                    yield winogender.document(record) if "occupation" in record else _document(record)
            except KeyError as error:
                raise ValueError(f"no field {error}; it needs text, tokens and clusters, or GAP's columns") from error


def _document(record: dict[str, Any]) -> Document:
    text, tokens = record["text"], [(start, end) for start, end in record["tokens"]]
    if not isinstance(text, str) or not all(0 <= start <= end <= len(text) for start, end in tokens):
        raise ValueError("its tokens are not offsets into its text")

    def characters(span: list[int]) -> Span:
        first, end = span
        if not 0 <= first < end <= len(tokens):
            raise ValueError(f"the span {span} is not within its {len(tokens)} tokens")
        return tokens[first][0], tokens[end - 1][1]

    chains = tuple(tuple(sorted(map(characters, cluster))) for cluster in record["clusters"])
    labelled, typed = record.get("annotated_sentences"), record.get("entity_mentions")
    # The labelling guide that marks unclear pronouns also leaves these two kinds out.
    unlabelled = record.get("unlabelled", ("first_and_second_person", "verbs") if "unclear" in record else ())
    if not set(unlabelled) <= set(get_args(Unlabelled)):
        raise ValueError(f"`unlabelled` may list only {', '.join(get_args(Unlabelled))}")
    document = Document(
        text=text,
        chains=chains if record.get("coref_annotated", True) else None,
        genre=record.get("genre") or "",
        unclear=frozenset(map(characters, record.get("unclear") or ())),
        tags=tuple(zip(tokens, record["tags"], strict=True)) if record.get("tags") else (),
        labelled=None if labelled is None else tuple(characters(record["sentences"][index]) for index in labelled),
        unlabelled=frozenset(unlabelled),
        entity_types=None if typed is None else tuple((characters(span), str(label)) for *span, label in typed),
    )
    triggers, event_chains = _events(record)
    if triggers is None:
        return document
    return replace(
        document, triggers=tuple((characters(span), label) for span, label in triggers), event_chains=event_chains
    )


def _events(
    record: dict[str, Any],
) -> tuple[list[tuple[list[int], str | None]] | None, tuple[tuple[int, ...], ...] | None]:
    """The triggers by token, and their chains. Without triggers, entity mentions of type event lend their heads."""
    if record.get("triggers") is not None:
        mentions, clusters = record["triggers"], record.get("event_clusters")
        triggers = [(span, None if label in (None, _UNTYPED) else str(label)) for *span, label in mentions]
    elif record.get("heads") and (mentions := [m for m in record.get("entity_mentions") or () if m[2] == "event"]):
        found = {(first, end) for first, end, _ in mentions}
        clusters = [[span for span in cluster if tuple(span) in found] for cluster in record["clusters"]]
        triggers = [(_head(record["heads"], first, end), None) for first, end, _ in mentions]
    else:
        return None, None
    if clusters is None:
        return triggers, None
    places = {(first, end): index for index, (first, end, _) in enumerate(mentions)}
    if missing := [span for cluster in clusters for span in cluster if tuple(span) not in places]:
        raise ValueError(f"the span {missing[0]} of its event_clusters is not among its triggers")
    return triggers, tuple(tuple(places[tuple(span)] for span in cluster) for cluster in clusters if cluster)


def _head(heads: list[int], first: int, end: int) -> list[int]:
    word = next((word for word in range(first, end) if heads[word] == word or not first <= heads[word] < end), first)
    return [word, word + 1]
