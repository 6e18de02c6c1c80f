"""The Python interface."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from decontext.engine import Engine, Result, Settings
from decontext.errors import DecontextError
from decontext.markup.parse import parse
from decontext.resolvers.registry import GIVEN
from decontext.rewriting.kinds import Mode
from decontext.rewriting.plan import MAX_WORDS

Clusters = Sequence[Sequence[Sequence[int]]]


class Decontextualizer:
    """Rewrites texts so that their sentences stand alone.

    The arguments are those of `decontext run`. The model is loaded once, here.
    """

    def __init__(
        self,
        resolver: str = "bert-coref",
        mode: Mode = "pronoun",
        *,
        model: str | os.PathLike[str] | None = None,
        min_confidence: float | None = None,
        verbatim: bool = False,
        max_words: int = MAX_WORDS,
        markup: str = "auto",
        device: str = "auto",
        spacy_model: str | os.PathLike[str] | None = None,
        full_precision: bool = False,
    ) -> None:
        name, parser = (None if path is None else os.fspath(path) for path in (model, spacy_model))
        settings = Settings(resolver, mode, name, min_confidence, verbatim, max_words, markup, parser, full_precision)
        self._engine = Engine(settings, device)

    def __call__(self, text: str, *, clusters: Clusters | None = None) -> Result:
        """Rewrite one text. The resolver `given` takes its chains from `clusters`, as [[[start, end], ...], ...]."""
        return next(self.pipe([text], clusters=None if clusters is None else [clusters]))

    def pipe(
        self, texts: Iterable[str], *, clusters: Iterable[Clusters] | None = None, batch_size: int = 64
    ) -> Iterator[Result]:
        """Rewrite a stream lazily and in order, reading `batch_size` texts ahead. `clusters` has an entry per text."""
        if isinstance(texts, str):
            raise TypeError("pipe takes many texts. For one, call the Decontextualizer itself.")
        if batch_size < 1:
            raise DecontextError(f"batch_size must be 1 or more, not {batch_size}.")
        if (clusters is not None) != (self._engine.settings.resolver == GIVEN):
            raise DecontextError("Pass clusters with the resolver 'given', and with no other.")
        pairs = ((text, None) for text in texts) if clusters is None else zip(texts, clusters, strict=True)
        return self._results(pairs, batch_size)

    def _results(self, pairs: Iterator[tuple[str, Clusters | None]], batch_size: int) -> Iterator[Result]:
        while batch := list(islice(pairs, batch_size)):
            texts, clusters = zip(*batch, strict=True)
            for text in texts:
                if not isinstance(text, str):
                    raise TypeError(f"A text must be a str, not {type(text).__name__}.")
            views = [parse(text, self._engine.settings.known_markup) for text in texts]
            for reading in self._engine.read(views, clusters):
                yield reading.rewrite(self._engine.rules)
