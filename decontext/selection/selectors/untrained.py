"""Selectors that need no training: BM25, and a sentence encoder over whole answers or their sentences."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from decontext.selection.bm25 import Bm25
from decontext.selection.evaluate.task import RankingTask
from decontext.selection.sentences import aligned_sentences
from decontext.support.batches import batched
from decontext.support.disk_map import DiskMap
from decontext.support.progress import progress_bar

_SAVED_TOGETHER = 128


class Bm25Selector:
    """Ranks answers by the words that they share with the question."""

    def score(self, task: RankingTask) -> list[np.ndarray]:
        index = Bm25(task.answers)
        return [index.scores(question)[pool] for question, pool in zip(task.questions, task.candidates, strict=True)]


class Embedder:
    """Embeds texts with a sentence encoder, each only once: a text that rewriting left alone keeps its very vector."""

    def __init__(self, name: str, device: str, cache: Path) -> None:
        self.name, self.device, self.path = name, device, cache / "embeddings.sqlite"

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Return [texts, size], each of length one."""
        keys = {text: hashlib.sha256(json.dumps([self._identity, text]).encode()).digest() for text in texts}
        with closing(DiskMap[bytes](self.path)) as cache:
            if missing := sorted((text for text, key in keys.items() if cache.get(key) is None), key=len):
                self._add(cache, missing, keys)
            return np.stack([np.frombuffer(cache.values(keys[text])[0], dtype=np.float32) for text in texts])

    def _add(self, cache: DiskMap[bytes], texts: list[str], keys: dict[str, bytes]) -> None:
        with progress_bar("Embedding", len(texts), "texts") as bar:
            for batch in batched(texts, _SAVED_TOGETHER):
                vectors = self._model.encode(batch, normalize_embeddings=True, show_progress_bar=False)
                rows = zip(batch, vectors.astype(np.float32), strict=True)
                cache.update({keys[text]: vector.tobytes() for text, vector in rows})
                bar.update(len(batch))

    @cached_property
    def _identity(self) -> str:
        """A hash of the weights. The name would not do: a folder may be trained further, and a Hub id may move on."""
        digest = hashlib.sha256(f"{self._model.max_seq_length} {self._model}".encode())
        for weight in self._model.state_dict().values():
            digest.update(weight.cpu().float().contiguous().numpy().tobytes())
        return digest.hexdigest()

    @cached_property
    def _model(self) -> Any:
        from decontext.networks.encoders.huggingface import fetch_sentence_encoder
        from decontext.networks.runtime.device import choose_device
        from decontext.networks.runtime.onednn import use_onednn

        model = fetch_sentence_encoder(self.name, choose_device(self.device))
        use_onednn(model)
        return model


@dataclass(frozen=True)
class EmbeddingSelector:
    """Ranks answers by the cosine of their embedding and the question's, or by that of their best sentence."""

    embedder: Embedder
    by_sentence: bool

    def score(self, task: RankingTask) -> list[np.ndarray]:
        parts = [_sentences(answer) if self.by_sentence else [answer] for answer in task.answers]
        vectors = self.embedder.embed([text for answer in parts for text in answer])
        answers = np.split(vectors, np.cumsum(list(map(len, parts)))[:-1])
        return [
            np.array([cosines(answers[index], question).max() for index in pool])
            for question, pool in zip(self.embedder.embed(task.questions), task.candidates, strict=True)
        ]


def _sentences(answer: str) -> list[str]:
    return [text for _, _, text in aligned_sentences(answer)] or [""]


def cosines(vectors: np.ndarray, question: np.ndarray) -> np.ndarray:
    """Return each row's cosine. A matrix product may round equal rows differently, and so break their tie."""
    return (vectors * question).sum(-1)
