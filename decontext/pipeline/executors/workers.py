"""What a worker process can be: one that holds the model, or a helper that does all the rest for a GPU."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock
from typing import Any

from tokenizers import Tokenizer

from decontext.engine import Engine, ResolvedText
from decontext.errors import DecontextError
from decontext.networks.inputs.windows import PiecedText, prepare_tokenizer, split_pieces
from decontext.pipeline.rows import Outcome, Row, Treatment
from decontext.resolvers.windowed.predictions import PieceStages, Predictions
from decontext.settings import Settings


@dataclass(frozen=True)
class Spec:
    """How another process loads the very model that this one has."""

    settings: Settings
    device: str
    model_hash: str | None

    @classmethod
    def of(cls, engine: Engine, device: str) -> "Spec":
        settings, model = engine.settings, engine.loaded.model
        if settings.model is not None and engine.loaded.folder is not None and Path(settings.model).is_dir():
            model = str(engine.loaded.folder.resolve())
        return cls(replace(settings, model=model), device, engine.loaded.model_hash)

    def load(self) -> Engine:
        engine = Engine(self.settings, self.device)
        if engine.loaded.model_hash != self.model_hash:
            raise DecontextError("Its model differs from this run's. Give every machine the same decontext and model.")
        return engine


class Holder:
    def __init__(self, engine: Engine | Spec, treatment: Treatment) -> None:
        self.engine, self.treatment = engine if isinstance(engine, Engine) else engine.load(), treatment

    def rewrite(self, rows: Sequence[Row]) -> list[Outcome]:
        return self.treatment.rewrite(self.engine, rows)

    def find(self, texts: Sequence[PiecedText]) -> list[Predictions]:
        return self.engine.predict(texts)


class Helper:
    """Works on one group at a time, and never imports PyTorch."""

    def __init__(self, tokenizer: str, treatment: Treatment) -> None:
        self.tokenizer, self.treatment = prepare_tokenizer(Tokenizer.from_str(tokenizer)), treatment

    def begin(self, rows: Sequence[Row]) -> list[PiecedText]:
        self.outcomes, self.pending = self.treatment.begin(rows)
        self.texts = [split_pieces(view.prose(), self.tokenizer) for view, _, _ in self.pending]
        return self.texts

    def finish(self, findings: Sequence[Predictions]) -> list[Outcome]:
        parts = zip(self.pending, self.texts, findings, strict=True)
        readings = [
            ResolvedText(view, PieceStages(self.tokenizer).decode(text, found)) for (view, _, _), text, found in parts
        ]
        self.treatment.finish(self.pending, readings)
        return self.outcomes


class Shared:
    """Lets several threads take turns at one worker, in this process or another."""

    def __init__(self, worker: Any) -> None:
        self.worker, self._turn = worker, Lock()

    def call(self, method: str, *arguments: object) -> Any:
        with self._turn:
            if isinstance(self.worker, Holder):
                return getattr(self.worker, method)(*arguments)
            return self.worker.call(method, *arguments)
