"""The Python interface."""

import os
from collections.abc import Iterable, Iterator, Sequence

from decontext.engine import Engine, Item, Result
from decontext.errors import DecontextError
from decontext.settings import MarkupSetting, Mode, Settings
from decontext.support.batches import batched

Clusters = Sequence[Sequence[Sequence[int]]]


class Decontextualizer:
    """Rewrites texts so that their sentences stand alone.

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
        )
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
        if (clusters is not None) != self._engine.settings.takes_clusters:
            raise DecontextError("Pass clusters with the resolver 'given', and with no other.")
        pairs = ((text, None) for text in texts) if clusters is None else zip(texts, clusters, strict=True)
        return self._results((_item(text, given) for text, given in pairs), batch_size)

    def _results(self, items: Iterable[Item], batch_size: int) -> Iterator[Result]:
        for batch in batched(items, batch_size):
            for resolved in self._engine.resolve(batch):
                yield resolved.rewrite(self._engine.rules)


def _item(text: str, clusters: Clusters | None) -> Item:
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}.")
    return Item(text, clusters=clusters)
