"""`decontext export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from decontext.cli import options
from decontext.cli.console import reporting, say
from decontext.selection.choices import Layout, PoolOptions


def export(
    folder: options.RunFolder,
    layout: Annotated[list[Layout] | None, Option(help="Repeat it for several. By default all.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where to write. By default DIR/export.")] = None,
    negatives: Annotated[
        int, Option(metavar="N", min=1, help="Hard negatives per question, in triplets and labelled pairs.")
    ] = 3,
    original: Annotated[
        bool, Option("--original", help="Export the answers as they were, to train a baseline.")
    ] = False,
    pool_size: options.FallbackPoolSize = PoolOptions.size,
    top_voted: options.TopVoted = False,
    push: options.Push = None,
    config_name: options.ConfigName = "default",
    public: options.Public = False,
) -> None:
    """Write a finished run in the layouts that sentence-transformers and BEIR take, and as aligned sentences."""
    with reporting("Run the same command again."):
        from decontext.cli.push import destination_of
        from decontext.dataset import push as hub
        from decontext.selection.corpus import Corpus
        from decontext.selection.export.layouts import ExportSource
        from decontext.selection.export.write import export as write

        destination = destination_of(push, config_name, public)
        out = out or folder / "export"
        corpus = Corpus(folder, PoolOptions(pool_size, top_voted))
        counts = write(ExportSource(corpus, rewritten=not original, negatives=negatives), layout or [], out)
        lines = [f"{name:<16}{count:,} {'queries' if name == 'beir' else 'rows'}" for name, count in counts.items()]
        say("\n".join([*lines, f"{'Output':<16}{out}"]))
        if destination:
            say(f"Pushed to {hub.push(out, destination)}")
