"""What the page shows of a run's chunks: each one in its place in the original."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from decontext.report.histogram import histogram

ChunkRow = Mapping[str, Any]  # a chunk as it is stored

_CHUNKS, _CHARACTERS = 1500, 2_000_000
_BESIDE = 70  # characters shown of what is left out, on each side of a cut


def describe_chunks(chunks: Sequence[tuple[str, ChunkRow]], generator: random.Random) -> dict[str, Any]:
    """Return counts and a sample of the chunks, least likely to stand alone first. Each comes with its original."""
    shown, room = [], _CHARACTERS
    for original, chunk in generator.sample(chunks, min(len(chunks), _CHUNKS)):
        parts = list(_parts(original, chunk))
        if (size := sum(len(part[1]) for part in parts)) <= room:
            room -= size
            shown.append(
                {"title": (chunk["title"] or "")[:300], "stands_alone": chunk["stands_alone"], "parts": parts}
            )
    return {
        "count": len(chunks),
        "mended": {
            "left as cut": sum(not chunk["edits"] and not chunk["carried"] for _, chunk in chunks),
            "edited": sum(bool(chunk["edits"]) for _, chunk in chunks),
            "carry sentences": sum(bool(chunk["carried"]) for _, chunk in chunks),
        },
        "histogram": histogram(chunk["stands_alone"] for _, chunk in chunks),
        "shown": sorted(shown, key=lambda chunk: chunk["stands_alone"]),
    }


def _parts(text: str, chunk: ChunkRow) -> Iterator[tuple[str, str, str | None]]:
    """Yield stretches of the original: "own", "carried" or "left-out", each with its text and any replacement."""
    carried = [(span["start"], span["end"], "carried") for span in chunk["carried"]]
    position = 0
    for start, end, kind in sorted([(chunk["start"], chunk["end"], "own"), *carried]):
        if text[position:start].strip():
            yield "left-out", _shortened(text[position:start], keep_start=position > 0, keep_end=True), None
        elif position:
            yield "own", text[position:start], None
        position = start
        for edit in chunk["edits"]:
            if start <= edit["start"] < end:
                yield kind, text[position : edit["start"]], None
                yield kind, text[edit["start"] : edit["end"]], edit["text"]
                position = edit["end"]
        yield kind, text[position:end], None
        position = end
    if text[position:].strip():
        yield "left-out", _shortened(text[position:], keep_start=True, keep_end=False), None


def _shortened(text: str, *, keep_start: bool, keep_end: bool) -> str:
    if len(text) <= 2 * _BESIDE:
        return " ".join(text.split())
    start = text[:_BESIDE].split()[:-1] if keep_start else []
    end = text[-_BESIDE:].split()[1:] if keep_end else []
    return " ".join([*start, "…", *end])
