"""The resolvers that live in model folders. Only the one that is asked for is imported."""

from pathlib import Path
from typing import Protocol

from decontext.model_folder.manifest import ModelManifest, parse_manifest
from decontext.resolution import Resolver
from decontext.resolvers.stages import Runtime
from decontext.resolvers.table import SPECS


class StoredResolver(Resolver, Protocol):
    """A resolver of the table. Its class also has `load(folder, manifest)`, with a parser if it needs one."""

    def prepare_for_inference(self, device: str, *, full_precision: bool = False) -> Runtime:
        """Get ready to resolve on this device. It cannot be saved or trained afterwards."""
        ...

    def save(self, folder: Path, *, bundled: bool = False) -> ModelManifest:
        """Write every file but the manifest, which is returned."""
        ...


def read_manifest(folder: Path) -> ModelManifest:
    return parse_manifest(folder, lambda resolver: SPECS[resolver].manifest_class())


def load_folder(folder: Path, manifest: ModelManifest, spacy_model: str | None = None) -> StoredResolver:
    spec = SPECS[manifest.resolver]
    if not spec.needs_parser:
        return spec.resolver_class().load(folder, manifest)
    from decontext.syntax.parser import Parser

    return spec.resolver_class().load(folder, manifest, Parser(spacy_model))
