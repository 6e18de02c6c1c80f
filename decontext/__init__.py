"""Rewrite answers and documents, and cut them into chunks that stand alone.

The names in `__all__` are the public interface. Every module below this one is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from decontext.api import Decontextualizer
    from decontext.chunking.chunk import Chunk
    from decontext.engine import Result
    from decontext.errors import DecontextError
    from decontext.integrations.datasets import RewriteColumn
    from decontext.resolution import Chain, Mention, Need, Resolution, Resolver, Token
    from decontext.rewriting.edits import Edit

__version__ = "0.1.0"
__all__ = [
    "Chain",
    "Chunk",
    "DecontextError",
    "Decontextualizer",
    "Edit",
    "Mention",
    "Need",
    "Resolution",
    "Resolver",
    "Result",
    "RewriteColumn",
    "Token",
]

_HOMES = {
    "Chunk": "chunking.chunk",
    "Decontextualizer": "api",
    "Result": "engine",
    "DecontextError": "errors",
    "Edit": "rewriting.edits",
    "RewriteColumn": "integrations.datasets",
}


def __getattr__(name: str) -> Any:
    """Import on first use, which keeps the command's start-up short."""
    if name not in __all__:
        raise AttributeError(f"module 'decontext' has no attribute {name!r}")
    return getattr(import_module(f"decontext.{_HOMES.get(name, 'resolution')}"), name)
