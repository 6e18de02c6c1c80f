"""What a resolver reads of a text in context, and how its resolutions are joined again.

Each section is read by itself, after the title and the headings above it.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from decontext.markup.sections import repeats_title, split_sections
from decontext.markup.view import TITLE_BREAK, Span, View
from decontext.resolution import Chain, Mention, Need, Resolution, Token

MAX_TITLE_CHARACTERS = 2000  # that are read of a title or heading, since every section below reads it again


@dataclass(frozen=True)
class Reading:
    """One string for the resolver: spans of the visible text, parted by blank lines. The last is the section."""

    text: str
    spans: tuple[Span, ...]

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(end - start + len(TITLE_BREAK) for start, end in self.spans[:-1])]

    def to_view(self, start: int, end: int) -> Span | None:
        """Return where a span of this string lies in the view, or None if it runs from one part into another."""
        part = bisect_right(self._offsets, start) - 1
        shift = self.spans[part][0] - self._offsets[part]
        return (start + shift, end + shift) if end + shift <= self.spans[part][1] else None


def plan_readings(view: View) -> tuple[Reading, ...]:
    """Return the strings to resolve: the whole text, or in context one for each section."""
    prose = view.prose()
    if not view.has_context:
        return (Reading(prose, ((0, len(prose)),)),)
    title = view.text[: view.context_end].removesuffix(TITLE_BREAK)
    readings = []
    for section in split_sections(view):
        above = section.headings
        if title and not repeats_title(view, section, title):
            above = ((0, len(title)), *above)
        spans = [(start, min(end, start + MAX_TITLE_CHARACTERS)) for start, end in above]
        spans.append((section.start, section.end))
        readings.append(Reading(TITLE_BREAK.join(prose[start:end] for start, end in spans), tuple(spans)))
    return tuple(readings)


def join_resolutions(readings: Sequence[Reading], resolutions: Sequence[Resolution]) -> Resolution:
    """Return one resolution in the view's offsets. No chain runs from one section into another."""
    if len(readings) == 1 and readings[0].spans[0][0] == 0 and _is_unbroken(readings[0]):
        return resolutions[0]
    chains: list[Chain] = []
    tokens: dict[int, Token] = {}  # by start, since a heading is read with every section below it
    needs: list[Need] = []
    for reading, resolution in zip(readings, resolutions, strict=True):
        chains += move_chains(resolution.chains, reading.to_view)
        for token in resolution.tokens or ():
            if span := reading.to_view(token.start, token.end):
                tokens.setdefault(span[0], Token(*span, token.tag, token.starts_sentence))
        needs += _moved_needs(resolution.needs or (), reading)
    return Resolution(tuple(chains), tuple(tokens[start] for start in sorted(tokens)), tuple(needs))


def move_chains(chains: Sequence[Chain], move: Callable[[int, int], Span | None]) -> tuple[Chain, ...]:
    """Return the chains in other offsets, without the mentions that have none there."""
    moved = []
    for chain in chains:
        spans = [move(mention.start, mention.end) for mention in chain.mentions]
        kept = [(index, span) for index, span in enumerate(spans) if span]
        places: dict[int | None, int] = {index: place for place, (index, _) in enumerate(kept)}
        mentions = []
        for index, span in kept:
            old = chain.mentions[index]
            mentions.append(Mention(*span, places.get(old.antecedent), old.confidence, old.label))
        if mentions:
            moved.append(Chain(tuple(mentions), chain.kind))
    return tuple(moved)


def _is_unbroken(reading: Reading) -> bool:
    """Whether the string is just a stretch of the view, as a title with a text without headings is."""
    return reading.spans[-1][1] - reading.spans[0][0] == len(reading.text)


def _moved_needs(needs: Sequence[Need], reading: Reading) -> Iterator[Need]:
    for need in needs:
        span, on = reading.to_view(need.start, need.end), reading.to_view(need.on_start, need.on_end)
        if span and on:
            yield replace(need, start=span[0], end=span[1], on_start=on[0], on_end=on[1])
