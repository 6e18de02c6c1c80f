"""Selectors by name, with the cache of what they have embedded and learned."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from decontext.selection.evaluate.task import Selector, Task
from decontext.selection.selectors.presets import PRESETS
from decontext.selection.selectors.untrained import BestSentence, Bm25Selector, Embedder, SentenceBert

if TYPE_CHECKING:
    from decontext.networks.encoders.word_vectors import WordVectors

TRAINED = tuple(PRESETS["paper"])
_TRAINING_VERSION = 1  # raise it when the same settings would train other weights


@dataclass(frozen=True)
class Selectors:
    cache: Path
    encoder: str
    preset: str = "cpu"
    glove: Path | None = None
    seeds: int = 3
    device: str = "auto"

    def get(self, name: str, training: Callable[[], tuple[Task, Task]]) -> list[Selector]:
        """One for each seed. `training` gives the train and validation tasks, should they be needed."""
        self.cache.mkdir(parents=True, exist_ok=True)
        if name in TRAINED:
            tasks = training()
            return [self._trained(name, *tasks, seed) for seed in range(self.seeds)]
        if name == "bm25":
            return [Bm25Selector()]
        return [SentenceBert(self._embedder) if name == "sentence-bert" else BestSentence(self._embedder)]

    def _trained(self, name: str, train: Task, validation: Task, seed: int) -> Selector:
        import torch

        from decontext.model_folder.weights import load_weights, save_weights
        from decontext.selection.selectors.networks import MATCHERS
        from decontext.selection.selectors.trained import TrainedSelector

        (vectors, vectors_hash), preset = self._vectors, PRESETS[self.preset][name]
        identity = [_TRAINING_VERSION, asdict(preset), vectors_hash, train.content_hash(), validation.content_hash()]
        path = (
            self.cache / f"{name}-{seed}-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:24]}.safetensors"
        )
        torch.manual_seed(seed)
        matcher = MATCHERS[name](vectors.size, preset.size).to(vectors.table.device)
        selector = TrainedSelector(matcher, vectors, preset)
        if path.exists():
            matcher.load_state_dict(load_weights(path))
        else:
            selector.fit(train, validation, seed, f"Training {name}, seed {seed}")
            save_weights(path, matcher.state_dict())
        return selector

    @cached_property
    def _embedder(self) -> Embedder:
        return Embedder(self.encoder, self.device, self.cache)

    @cached_property
    def _vectors(self) -> tuple["WordVectors", str]:
        from decontext.model_folder.shared_files import first_vectors, shared_hash
        from decontext.networks.runtime.device import choose_device
        from decontext.support.files import sha256

        vectors = first_vectors(str(self.glove) if self.glove else None).to(choose_device(self.device))
        return vectors, sha256(self.glove) if self.glove else shared_hash()
