"""What the integrations share. The model is loaded once per process, so that they stay small enough to pickle."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from decontext.api import Decontextualizer
from decontext.chunking.chunk import Chunk
from decontext.model_folder.folder import MANIFEST

TITLE = "chunk_title"


def shared_rewriter(**options: Any) -> Decontextualizer:
    """Return this process's `Decontextualizer` for these options, loading it on first use."""
    # A folder may be trained again while this process lives. Its manifest is written last.
    manifest = Path(options.get("model") or "", MANIFEST)
    written = manifest.stat().st_mtime_ns if manifest.is_file() else 0
    return _loader(os.getpid())(written, **dict(sorted(options.items())))


@cache
def _loader(process: int) -> Callable[..., Decontextualizer]:
    """Give each process a cache of its own. A forked one cannot use the threads or the GPU of its parent's model."""
    return lru_cache(maxsize=2)(lambda written, **options: Decontextualizer(**options))


def chunk_documents(
    texts: Iterable[str], titles: Iterable[object], chunk_words: int, options: dict[str, Any]
) -> Iterator[list[Chunk]]:
    """Yield each text's chunks. The titles come from metadata, where one may be a number or missing."""
    as_text = (
        None if title is None or title != title else str(title) for title in titles
    )  # pandas gives NaN for none
    return shared_rewriter(**options).chunk_pipe(texts, as_text, chunk_words)


def chunk_metadata(chunk: Chunk, shift: int = 0) -> dict[str, str | float]:
    """Describe a chunk in strings and numbers, as some vector stores take nothing else. `shift` moves offsets."""
    return {
        TITLE: chunk.title,
        "chunk_index": chunk.index,
        "carried": json.dumps([[shift + start, shift + end] for start, end in chunk.carried]),
        "stands_alone": float(chunk.stands_alone),
    }
