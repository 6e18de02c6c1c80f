"""One loaded model for each process, so that what refers to it stays small enough to pickle."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from decontext.api import Decontextualizer
from decontext.model_folder.folder import MANIFEST


def shared_rewriter(**options: Any) -> Decontextualizer:
    """Return this process's `Decontextualizer` for these options, loading it on first use."""
    # A folder may be trained again while this process lives. Its manifest is written last.
    manifest = Path(options.get("model") or "", MANIFEST)
    return _load(manifest.stat().st_mtime_ns if manifest.is_file() else 0, tuple(sorted(options.items())))


@lru_cache(maxsize=2)
def _load(written: int, options: tuple[tuple[str, Any], ...]) -> Decontextualizer:
    return Decontextualizer(**dict(options))
