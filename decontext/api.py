"""The Python interface."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat, zip_longest
from typing import Any, TypeVar

from decontext.chunking.chunk import Chunk
from decontext.engine import Engine, Item, ResolvedText, Result
from decontext.errors import DecontextError
from decontext.settings import Context, MarkupSetting, Mode, Scope, Settings
from decontext.support.batches import batched

Clusters = Sequence[Sequence[Sequence[int]]]
Value = TypeVar("Value")

CHUNK_WORDS = 100


class Decontextualizer:
    """Rewrites texts, and cuts them into chunks that stand alone.

    The arguments are those of `decontext run`. The model is loaded once, here.
    """

    def __init__(
        self,
        resolver: str = Settings.resolver,
        mode: Mode = Settings.mode,
        *,
        model: str | os.PathLike[str] | None = None,
        min_confidence: float | None = None,
        verbatim: bool = False,
        max_words: int = Settings.max_words,
        markup: MarkupSetting = Settings.markup,
        device: str = "auto",
        spacy_model: str | os.PathLike[str] | None = None,
        full_precision: bool = False,
        scope: Scope = Settings.scope,
    ) -> None:
        settings = Settings(
            resolver=resolver,
            mode=mode,
            model=None if model is None else os.fspath(model),
            min_confidence=min_confidence,
            verbatim=verbatim,
            max_words=max_words,
            markup=markup,
            spacy_model=None if spacy_model is None else os.fspath(spacy_model),
            full_precision=full_precision,
            scope=scope,
        )
        self._engine = Engine(settings, device)
        self._variants: dict[Settings, Engine] = {settings: self._engine}

    def __call__(self, text: str, title: str | None = None, *, clusters: Clusters | None = None) -> Result:
        """Rewrite one text. With a `title`, even an empty one, it is read under that and under its own headings.

        The resolver `given` takes its chains from `clusters`, as [[[start, end], ...], ...].
        """
        return next(self.pipe([text], titles=_listed(title), clusters=_listed(clusters)))

    def pipe(
        self,
        texts: Iterable[str],
        titles: Iterable[str | None] | None = None,
        *,
        clusters: Iterable[Clusters] | None = None,
        batch_size: int = 64,
    ) -> Iterator[Result]:
        """Rewrite a stream lazily and in order, reading `batch_size` texts ahead.

        `titles` and `clusters` have an entry per text.
        """
        engine = self._engine_with(context="none" if titles is None else "title")
        resolved = _resolve(engine, texts, titles, clusters, batch_size)
        return (text.rewrite(engine.rules) for text in resolved)

    def chunk(
        self, text: str, title: str | None = None, chunk_words: int = CHUNK_WORDS, *, clusters: Clusters | None = None
    ) -> list[Chunk]:
        """Cut one text into chunks that stand alone under the title, each with at most `chunk_words` of its own."""
        return next(self.chunk_pipe([text], [title], chunk_words, clusters=_listed(clusters)))

    def chunk_pipe(
        self,
        texts: Iterable[str],
        titles: Iterable[str | None] | None = None,
        chunk_words: int = CHUNK_WORDS,
        *,
        clusters: Iterable[Clusters] | None = None,
        batch_size: int = 64,
    ) -> Iterator[list[Chunk]]:
        """Yield the list of each text's chunks, lazily and in order, as `pipe` yields results."""
        engine = self._engine_with(context="title", chunk_words=chunk_words)
        resolved = _resolve(engine, texts, titles, clusters, batch_size)
        return (text.chunks(engine.rules, chunk_words) for text in resolved)

    def _engine_with(self, context: Context, chunk_words: int | None = None) -> Engine:
        """Return an engine with these settings changed, which shares the loaded model."""
        settings = replace(self._engine.settings, context=context, chunk_words=chunk_words)
        if settings not in self._variants:
            self._variants[settings] = Engine(settings, self._engine.device, self._engine.loaded)
        return self._variants[settings]


def _listed(value: Value | None) -> list[Value] | None:
    return None if value is None else [value]


def _resolve(
    engine: Engine,
    texts: Iterable[str],
    titles: Iterable[str | None] | None,
    clusters: Iterable[Clusters] | None,
    batch_size: int,
) -> Iterator[ResolvedText]:
    """Check the arguments at once, and resolve the texts as they are asked for."""
    if isinstance(texts, str):
        raise TypeError("A pipe takes many texts. For one, call the Decontextualizer itself, or its chunk method.")
    if isinstance(titles, str):
        raise TypeError("titles has a title for each text, so it cannot be one str.")
    if batch_size < 1:
        raise DecontextError(f"batch_size must be 1 or more, not {batch_size}.")
    if (clusters is not None) != engine.settings.takes_clusters:
        raise DecontextError("Pass clusters with the resolver 'given', and with no other.")
    rows = _paired(_paired(texts, titles, "titles"), clusters, "clusters")
    items = (_item(text, title, given) for (text, title), given in rows)
    return (resolved for batch in batched(items, batch_size) for resolved in engine.resolve(batch))


def _paired(texts: Iterable[Any], others: Iterable[Any] | None, name: str) -> Iterator[tuple[Any, Any]]:
    missing = object()
    for pair in zip(texts, repeat(None)) if others is None else zip_longest(texts, others, fillvalue=missing):
        if any(value is missing for value in pair):
            raise _UnequalLengths(f"There must be as many {name} as texts.")
        yield pair


def _item(text: str, title: str | None, clusters: Clusters | None) -> Item:
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}.")
    if not isinstance(title, str | None):
        raise TypeError(f"A title must be a str or None, not {type(title).__name__}.")
    return Item(text, title, clusters)


class _UnequalLengths(DecontextError, ValueError):
    """Also a ValueError, as from `zip`."""
