"""Selectors by name, with the cache of what they have embedded and learned."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from decontext.selection.evaluate.task import RankingTask, Selector
from decontext.selection.selectors.presets import PRESETS, PresetName
from decontext.selection.selectors.untrained import Bm25Selector, Embedder, EmbeddingSelector

if TYPE_CHECKING:
    from decontext.networks.encoders.word_vectors import WordVectors

TRAINED = tuple(PRESETS[PresetName.PAPER])
_TRAINING_VERSION = 1  # raise it when the same settings would train other weights


@dataclass(frozen=True, kw_only=True)
class SelectorFactory:
    """Makes selectors by name, and keeps their embeddings and trained weights in the folder `cache`."""

    cache: Path
    encoder: str
    preset: PresetName
    glove: Path | None
    seeds: int
    device: str

    def get(self, name: str, training: Callable[[], tuple[RankingTask, RankingTask]]) -> list[Selector]:
        """Return the selector, once per seed if it is trained. `training` gives the train and validation tasks."""
        self.cache.mkdir(parents=True, exist_ok=True)
        if name in TRAINED:
            tasks = training()
            return [self._trained(name, *tasks, seed) for seed in range(self.seeds)]
        if name == "bm25":
            return [Bm25Selector()]
        return [EmbeddingSelector(self.embedder, by_sentence=name == "best-sentence")]

    def _trained(self, name: str, train: RankingTask, validation: RankingTask, seed: int) -> Selector:
        import torch

        from decontext.model_folder.weights import load_weights, save_weights
        from decontext.selection.selectors.networks import NETWORKS
        from decontext.selection.selectors.trained import TrainedSelector

        vectors, vectors_hash = self._vectors
        preset = PRESETS[self.preset][name]
        identity = [_TRAINING_VERSION, asdict(preset), vectors_hash, train.content_hash(), validation.content_hash()]
        key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:24]
        path = self.cache / f"{name}-{seed}-{key}.safetensors"
        torch.manual_seed(seed)
        network = NETWORKS[name](vectors.size, preset.size).to(vectors.table.device)
        selector = TrainedSelector(network, vectors, preset)
        if path.exists():
            network.load_state_dict(load_weights(path))
        else:
            selector.fit(train, validation, seed, f"Training {name}, seed {seed}")
            save_weights(path, network.state_dict())
        return selector

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self.encoder, self.device, self.cache)

    @cached_property
    def _vectors(self) -> tuple["WordVectors", str]:
        from decontext.model_folder.shared_files import first_vectors, shared_hash
        from decontext.networks.runtime.device import choose_device
        from decontext.support.files import sha256

        vectors = first_vectors(str(self.glove) if self.glove else None).to(choose_device(self.device))
        return vectors, sha256(self.glove) if self.glove else shared_hash()
