"""What can be named with --resolver and --model. Nothing is loaded."""

import json
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import Any

from decontext.model_folder.folder import SCORES, bundled_sizes, read_manifest
from decontext.model_folder.manifest import TransformerManifest
from decontext.resolvers.registry import DEFAULT_MODELS, ENTRY_POINT_GROUP, GIVEN, STANZA
from decontext.support.locations import BUNDLED


def catalogue() -> list[dict[str, Any]]:
    rows = [_bundled(name, size) for name in DEFAULT_MODELS for size in bundled_sizes(name)]
    stanza = "fetches stanza's models once" if find_spec("stanza") else "needs the extra `stanza`"
    rows += [{"resolver": STANZA, "note": stanza}, {"resolver": GIVEN, "note": "takes chains from the input"}]
    return rows + [
        {"resolver": point.name, "note": f"from {point.dist.name if point.dist else point.module}"}
        for point in entry_points(group=ENTRY_POINT_GROUP)
    ]


def _bundled(resolver: str, size: str) -> dict[str, Any]:
    folder = BUNDLED / resolver / size
    manifest = read_manifest(folder)
    fetched = (
        manifest.encoder.name if isinstance(manifest, TransformerManifest) and manifest.frozen == "encoder" else ""
    )
    return {
        "resolver": resolver,
        "model": size,
        "note": f"fetches {fetched} once" if fetched else "offline",
        "megabytes": round(sum(path.stat().st_size for path in folder.iterdir()) / 1e6, 1),
        **json.loads((folder / SCORES).read_text(encoding="utf-8"))["cqa.test"],
    }
