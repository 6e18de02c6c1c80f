"""A batched function for `datasets.Dataset.map`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import multiprocess
import pyarrow as pa
import torch

from decontext import __version__
from decontext.api import Decontextualizer
from decontext.dataset.schema import EDITS
from decontext.errors import DecontextError
from decontext.integrations.shared import shared_rewriter
from decontext.networks.runtime.device import choose_device


class RewriteColumn:
    """Rewrites `column`, and adds `<column>_original` and `edits`. Other arguments are `Decontextualizer`'s.

    It pickles as its settings and its model's hash, so `map` reuses its cache until one of those changes.
    """

    def __init__(self, column: str = "answer", **options: Any) -> None:
        self.column, self.options = column, options
        # On the CPU, because `map` may fork this process, and CUDA cannot start again in a fork.
        self._identity = __version__, shared_rewriter(**options | {"device": "cpu"})._engine.loaded.model_hash

    def __call__(self, batch: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
        original = f"{self.column}_original"
        if self.column not in batch:
            raise DecontextError(f"There is no column {self.column!r}. Choose from {', '.join(batch)}.")
        if taken := [name for name in (original, "edits") if name in batch]:
            raise DecontextError(f"The dataset already has {taken[0]!r}, which this adds. Rename that column.")
        if isinstance(texts := batch[self.column], str) or texts is None:
            raise DecontextError("RewriteColumn works on batches. Pass batched=True to map.")
        results = list(self._rewriter().pipe("" if text is None else text for text in texts))
        rewritten = [text and result.text for text, result in zip(texts, results, strict=True)]
        return {
            self.column: _TypedList(rewritten, pa.string()),
            original: _TypedList(texts, pa.string()),
            "edits": _TypedList([list(map(asdict, result.edits)) for result in results], EDITS),
        }

    def _rewriter(self) -> Decontextualizer:
        device = self.options.get("device", "auto")
        if multiprocess.parent_process() is not None:
            # One of `num_proc` workers. More threads would crowd the others, and after a fork they hang.
            torch.set_num_threads(1)
            # Its parent may have used the GPU, which then fails here, so only a device that was named is taken.
            device = "cpu" if device == "auto" else device
        return shared_rewriter(**self.options | {"device": str(choose_device(device))})


class _TypedList(list[Any]):
    """A list that tells Arrow its type.

    `map` takes lists, not Arrow arrays, and a first batch without edits would fix that column's type as null.
    """

    def __init__(self, values: Sequence[Any], kind: pa.DataType) -> None:
        super().__init__(values)
        self.kind = kind

    def __arrow_array__(self, type: pa.DataType | None = None) -> pa.Array:
        return pa.array(list(self), type or self.kind)
