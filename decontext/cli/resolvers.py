"""`decontext resolvers`."""

import json
from typing import Annotated

from typer import Option

from decontext.cli.console import reporting, say

_SCORES = {"edit_f1": "edit F1", "default_precision": "precision", "default_recall": "recall"}


def resolvers(
    as_json: Annotated[bool, Option("--json", help="Print a list with one object per model.")] = False,
) -> None:
    """List the resolvers and their bundled models, with sizes and scores."""
    with reporting():
        from decontext.resolvers.catalogue import catalogue
        from decontext.support.display import aligned

        rows = catalogue()
        lines = [["resolver", "model", "note", "MB", *_SCORES.values()]]
        for row in rows:
            figures = (f"{row[key]:.1f}" if key in row else "" for key in ("megabytes", *_SCORES))
            lines.append([row["resolver"], row.get("model", ""), row["note"], *figures])
        legend = "Scores are on model-labelled test answers. Precision and recall are those of a default run."
        say(json.dumps(rows, indent=2) if as_json else f"{aligned(lines, 3)}\n\n{legend}")
