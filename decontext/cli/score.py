"""`decontext score`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from decontext.cli import options
from decontext.cli.console import reporting, say
from decontext.errors import DecontextError
from decontext.settings import Context, Settings

if TYPE_CHECKING:
    from decontext.corpora.document import Document
    from decontext.engine import Engine
    from decontext.scoring.evaluation import Evaluation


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
    context: Annotated[
        Context | None,
        Option(
            help="title: read each text under its title. By default edits are scored without it, and chunks with it.",
            show_default=False,
        ),
    ] = None,
    chunk_words: Annotated[
        list[int] | None,
        Option(
            metavar="N", min=1, help="A size of chunk to score, where needs are labelled. By default 1, 50 and 100."
        ),
    ] = None,
    device: options.Device = "auto",
    full_precision: options.FullPrecision = False,
    as_json: Annotated[
        bool, Option("--json", help="Print a list with one flat object per resolver and model.")
    ] = False,
) -> None:
    """Score resolvers' edits, chains and chunks against labelled text.

    Edit F1 is taken with --verbatim --min-confidence 0. The default run is what `decontext run` would do.
    """
    with reporting():
        from decontext.cli.model_choices import pair_models
        from decontext.corpora.read import read_documents
        from decontext.engine import Engine
        from decontext.scoring.evaluation import CHUNK_SIZES

        names = [name.strip() for value in resolver or [Settings.resolver] for name in value.split(",")]
        contenders = pair_models(names, model or [], spacy_model, min_confidence)
        documents = read_documents(gold)
        has_needs = any(document.needs is not None for document in documents)
        if chunk_words and not has_needs:
            raise DecontextError(f"{gold} does not label what its sentences lean on. Leave out --chunk-words.")
        if context == "title" and all(document.title_links is None for document in documents):
            raise DecontextError(f"{gold} does not label links to a title. Leave out --context.")
        sizes = (chunk_words or CHUNK_SIZES) if has_needs else ()
        rows = []
        if kinds := sorted({kind.replace("_", " ") for document in documents for kind in document.unlabelled}):
            echo(f"Left out, as this corpus does not label them: {', '.join(kinds)}.", err=True)
        for settings in contenders:
            size = max(sizes) if sizes and context else None
            engine = Engine(
                replace(settings, full_precision=full_precision, context=context, chunk_words=size), device
            )
            evaluation = _evaluate(engine, documents)
            scores = evaluation.scores(engine.rules)
            if sizes and not context:  # a run that chunks reads each text under its title
                chunking = replace(engine.settings, context="title", chunk_words=max(sizes))
                evaluation = _evaluate(Engine(chunking, device, engine.loaded), documents)
            scores |= evaluation.chunk_scores(engine.rules, sizes)
            rows.append({"resolver": settings.resolver, "model": engine.loaded.model, **scores})
        say(json.dumps(rows, indent=2) if as_json else score_table(rows))


def _evaluate(engine: "Engine", documents: Sequence["Document"]) -> "Evaluation":
    from decontext.scoring.evaluation import evaluate
    from decontext.support.progress import progress_bar

    with progress_bar(engine.settings.resolver, len(documents), "documents") as bar:
        return evaluate(engine, documents, bar.update)


def score_table(rows: Sequence[Mapping[str, object]]) -> str:
    """A line per figure and a column per row, which fits a terminal."""

    def cell(name: str, value: object) -> str:
        if isinstance(value, float):
            return f"{value:.2f}" if name.startswith("index_size") else f"{value:.1f}"
        return "-" if value is None else str(value)

    names = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    width = 2 + max(len(cell(name, row[name])) for row in rows for name in names)
    return "\n".join(
        f"{name.replace('_', ' '):<22}" + "".join(cell(name, row[name]).rjust(width) for row in rows) for name in names
    )
