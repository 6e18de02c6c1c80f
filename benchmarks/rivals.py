"""Other libraries' splitters, at their defaults except that they count words. Each gives the spans of a text."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from chonkie import SemanticChunker, SentenceTransformerEmbeddings
from langchain_text_splitters import RecursiveCharacterTextSplitter

from decontext.support.disk_map import DiskMap

Splitter = Callable[[str], list[tuple[int, int]]]


def recursive(words: int, overlap: float) -> Splitter:
    splitter = RecursiveCharacterTextSplitter(
        chunk_size=words, chunk_overlap=round(overlap * words), length_function=lambda text: len(text.split())
    )

    def split(text: str) -> list[tuple[int, int]]:
        # LangChain's own offsets take the overlap for characters. A piece ends after the one before, so look there.
        spans = [(-1, 0)]
        for piece in splitter.split_text(text):
            start, end = spans[-1]
            start = text.index(piece, max(start + 1, end + 1 - len(piece)) if overlap else end)
            spans.append((start, start + len(piece)))
        return spans[1:]

    return split


class WordCountingEmbeddings(SentenceTransformerEmbeddings):
    """A sentence encoder for Chonkie that makes it count words, and that embeds no text twice."""

    def __init__(self, name: str, device: str) -> None:
        super().__init__(name, device=device)
        self.known: dict[str, np.ndarray] = {}

    def get_tokenizer(self) -> Callable[[str], int]:
        return lambda text: len(text.split())

    def embed_batch(self, texts: list[str]) -> list[np.ndarray]:
        if missing := [text for text in texts if text not in self.known]:
            self.known.update(zip(missing, super().embed_batch(missing), strict=True))
        return [self.known[text] for text in texts]


def semantic(words: int, embeddings: WordCountingEmbeddings) -> Splitter:
    chunker = SemanticChunker(embeddings, chunk_size=words)

    def split(text: str) -> list[tuple[int, int]]:
        chunks = chunker.chunk(text)
        assert all(text[chunk.start_index : chunk.end_index] == chunk.text for chunk in chunks)
        return [(chunk.start_index, chunk.end_index) for chunk in chunks]

    return split


def split_cached(splitter: Splitter, name: str, texts: Sequence[str], cache: Path) -> list[list[tuple[int, int]]]:
    """Return each text's spans, which are kept in the folder `cache` under the splitter's name."""
    spans = []
    with closing(DiskMap[str](cache / "cuts.sqlite")) as store:
        for text in texts:
            key = hashlib.sha256(f"{name} {text}".encode()).hexdigest()
            if (stored := store.get(key)) is None:
                stored = json.dumps(splitter(text))
                store.update({key: stored})
            spans.append([(start, end) for start, end in json.loads(stored)])
    return spans
