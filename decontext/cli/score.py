"""`decontext score`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from decontext.cli import options
from decontext.cli.console import reporting, say
from decontext.settings import Settings


def score(
    gold: Annotated[
        Path, Argument(metavar="GOLD", help="Labelled text: our JSON Lines, CoNLL-2012, CorefUD, GAP or TBF; or .gz.")
    ],
    resolver: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"{options.RESOLVER_HELP} Repeat it, or use commas, to compare several."),
    ] = None,
    model: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"{options.MODEL_HELP} Repeat it to compare several.")
    ] = None,
    spacy_model: options.SpacyModel = None,
    min_confidence: options.MinConfidence = None,
    device: options.Device = "auto",
    full_precision: options.FullPrecision = False,
    as_json: Annotated[
        bool, Option("--json", help="Print a list with one flat object per resolver and model.")
    ] = False,
) -> None:
    """Score resolvers' edits and chains against labelled text.

    Edit F1 is taken with --verbatim --min-confidence 0. The default run is what `decontext run` would do.
    """
    with reporting():
        from decontext.cli.model_choices import pair_models
        from decontext.corpora.read import read_documents
        from decontext.engine import Engine
        from decontext.scoring.evaluation import evaluate
        from decontext.support.progress import progress_bar

        names = [name.strip() for value in resolver or [Settings.resolver] for name in value.split(",")]
        contenders = pair_models(names, model or [], spacy_model, min_confidence)
        documents = read_documents(gold)
        rows = []
        if kinds := sorted({kind.replace("_", " ") for document in documents for kind in document.unlabelled}):
            echo(f"Left out, as this corpus does not label them: {', '.join(kinds)}.", err=True)
        for settings in contenders:
            engine = Engine(replace(settings, full_precision=full_precision), device)
            with progress_bar(settings.resolver, len(documents), "documents") as bar:
                scores = evaluate(engine, documents, bar.update).scores(engine.rules)
            rows.append({"resolver": settings.resolver, "model": engine.loaded.model, **scores})
        say(json.dumps(rows, indent=2) if as_json else score_table(rows))


def score_table(rows: Sequence[Mapping[str, object]]) -> str:
    """A line per figure and a column per row, which fits a terminal."""

    def cell(value: object) -> str:
        return "-" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)

    names = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    width = 2 + max(len(cell(row[name])) for row in rows for name in names)
    return "\n".join(
        f"{name.replace('_', ' '):<22}" + "".join(cell(row[name]).rjust(width) for row in rows) for name in names
    )
