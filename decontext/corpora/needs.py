"""The needs format: a JSON object per text, with its chains, needs and links to its title, all by character."""

from typing import Any

from decontext.corpora.document import Document, LabelledNeed, Span


def document(record: dict[str, Any]) -> Document:
    text, title = record["text"], record.get("question")

    def span(offsets: list[int], within: str = text) -> Span:
        start, end = offsets
        if not 0 <= start < end <= len(within):
            raise ValueError(f"the span {offsets} is not within its {len(within)} characters")
        return start, end

    def need(fields: dict[str, Any]) -> LabelledNeed:
        if not all(0 <= fields[key] < len(record["sentences"]) for key in ("sentence", "on")):
            raise ValueError(f"the need {fields} names a sentence that it does not have")
        trigger = span(fields["trigger"]) if fields.get("trigger") else None
        return LabelledNeed(fields["sentence"], fields["on"], fields["kind"], trigger, fields.get("probability", 1.0))

    links = record.get("title_links")
    return Document(
        text=text,
        chains=tuple(tuple(sorted(map(span, cluster))) for cluster in record["clusters"]),
        unclear=frozenset(map(span, record.get("unclear") or ())),
        unlabelled=frozenset(("first_and_second_person", "verbs")),
        title=title,
        title_links=None if links is None else tuple((span(a, title or ""), span(b)) for a, b in links),
        sentences=tuple(map(span, record["sentences"])),
        needs=None if record["needs"] is None else tuple(map(need, record["needs"])),
    )
