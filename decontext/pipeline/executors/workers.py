"""What a worker can be: one that holds the model, or a feeder that does all the rest for a GPU."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from decontext.engine import Engine, Item
from decontext.pipeline.executors.handles import Builder
from decontext.pipeline.failures import predict_each
from decontext.pipeline.rows import GroupResult, RowRewriter
from decontext.settings import Settings
from decontext.support.locations import code_hash


@dataclass(frozen=True, kw_only=True)
class WorkerFacts:
    """What all the workers of a run must share for their rows to agree. A feeder has no model."""

    code_hash: str = field(default_factory=code_hash)
    model_hash: str | None = None
    number_format: str | None = None


class Feeder:
    """Does the steps before and after the model. What it hands on is pickled, so that the parent need not read it."""

    def __init__(self, rewriter: RowRewriter) -> None:
        self.rewriter = rewriter

    def facts(self) -> WorkerFacts:
        return WorkerFacts()

    def open(self, items: Sequence[Item]) -> list[bytes]:
        return self.rewriter.open(items)

    def encode(self, stored: Mapping[bytes, bytes]) -> bytes:
        return pickle.dumps(self.rewriter.encode(stored))

    def finish(self, predictions: bytes) -> GroupResult:
        return self.rewriter.finish(pickle.loads(predictions))


class ModelWorker(Feeder):
    """Holds the model. It either rewrites groups by itself, or predicts for feeders."""

    def __init__(self, engine: Engine, *, keep_chains: bool) -> None:
        super().__init__(RowRewriter(engine.steps, engine.rules, keep_chains))
        self.engine = engine

    def facts(self) -> WorkerFacts:
        return WorkerFacts(model_hash=self.engine.loaded.model_hash, number_format=self.engine.number_format)

    def rewrite(self, stored: Mapping[bytes, bytes]) -> GroupResult:
        """Take the group that is open through all the other steps."""
        return self.rewriter.finish(predict_each(self.engine, self.rewriter.encode(stored)))

    def predict(self, inputs: bytes) -> bytes:
        return pickle.dumps(predict_each(self.engine, pickle.loads(inputs)))

    def copy_builder(self, device: str) -> Builder:
        """Return what loads this very model in another process, whatever that one's folder and default model."""
        settings, loaded = self.engine.settings, self.engine.loaded
        model = str(loaded.folder.resolve()) if loaded.folder and Path(loaded.model or "").is_dir() else loaded.model
        return partial(_load, replace(settings, model=model), device, self.rewriter.keep_chains)

    def feeder_builder(self) -> Builder:
        return partial(Feeder, replace(self.rewriter))  # a copy, without the group that this one has open


def _load(settings: Settings, device: str, keep_chains: bool) -> ModelWorker:
    return ModelWorker(Engine(settings, device), keep_chains=keep_chains)
