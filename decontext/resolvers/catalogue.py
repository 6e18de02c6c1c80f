"""What can be named with --resolver and --model. Nothing is loaded."""

import json
from importlib.util import find_spec
from typing import Any

from decontext.model_folder.folder import SCORES, bundled_sizes
from decontext.model_folder.manifest import TransformerManifest
from decontext.resolvers.stored import read_manifest
from decontext.resolvers.table import GIVEN, SPECS, STANZA
from decontext.settings import plugins
from decontext.support.locations import BUNDLED


def catalogue() -> list[dict[str, Any]]:
    """Return a row for each bundled model and for each other resolver."""
    rows = [_bundled(name, size) for name in SPECS for size in bundled_sizes(name)]
    stanza = "fetches stanza's models once" if find_spec("stanza") else "needs the extra `stanza`"
    rows += [{"resolver": STANZA, "note": stanza}, {"resolver": GIVEN, "note": "takes chains from the input"}]
    return rows + [
        {"resolver": point.name, "note": f"from {point.dist.name if point.dist else point.module}"}
        for point in plugins()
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
