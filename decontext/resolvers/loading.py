"""A model folder to a resolver. Only the resolver that is asked for is imported, since each has heavy libraries."""

from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from decontext.model_folder.manifest import BertManifest, DeepManifest, E2eManifest, EventManifest, Manifest
from decontext.resolution import Resolver

if TYPE_CHECKING:
    from decontext.syntax.parser import Parser

PARSING = ("rule-based", "deep-coref", "event-coref")


class StoredResolver(Resolver, Protocol):
    """One of our own, which lives in a model folder."""

    def prepare(self, device: str, *, full_precision: bool = False) -> None:
        """Get ready to resolve on this device. It cannot be saved or trained afterwards."""
        ...

    def save(self, folder: Path, *, bundled: bool = False) -> Manifest:
        """Write every file but the manifest, which is returned."""
        ...


def load_folder(folder: Path, manifest: Manifest, parser: "Parser | None" = None) -> StoredResolver:
    if isinstance(manifest, BertManifest):
        from decontext.resolvers.bert_coref.resolver import BertCoref

        return BertCoref.load(folder, manifest)
    if isinstance(manifest, E2eManifest):
        from decontext.resolvers.e2e_coref.resolver import E2eCoref

        return E2eCoref.load(folder, manifest)
    from decontext.syntax.parser import Parser

    if isinstance(manifest, EventManifest):
        from decontext.resolvers.event_coref.resolver import EventCoref

        return EventCoref.load(folder, manifest, parser or Parser())
    if isinstance(manifest, DeepManifest):
        from decontext.resolvers.deep_coref.resolver import DeepCoref

        return DeepCoref.load(folder, manifest, parser or Parser())
    from decontext.resolvers.rule_based.resolver import RuleBased

    return RuleBased(manifest.precisions, parser or Parser())
