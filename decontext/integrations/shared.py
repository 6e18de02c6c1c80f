"""One loaded model for each process, so that what refers to it stays small enough to pickle."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from decontext.api import Decontextualizer
from decontext.model_folder.folder import MANIFEST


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
