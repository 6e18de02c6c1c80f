"""`decontext export`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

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
    dry_run: Annotated[bool, Option("--dry-run", help="Only say how large each layout would be.")] = False,
    push: options.Push = None,
    config_name: options.ConfigName = "default",
    public: options.Public = False,
) -> None:
    """Write a finished run in the layouts that sentence-transformers and BEIR take, and as aligned sentences."""
    with reporting("Run the same command again."):
        from decontext.cli.push import destination_of
        from decontext.dataset.hub import push as hub
        from decontext.selection.corpus import Corpus
        from decontext.selection.export import write
        from decontext.selection.export.layouts import ExportSource
        from decontext.selection.export.sizes import estimate

        destination = destination_of(push, config_name, public)
        out = out or folder / "export"
        corpus = Corpus(folder, PoolOptions(pool_size, top_voted))
        source = ExportSource(corpus, rewritten=not original, negatives=negatives)
        layouts = write.choose_layouts(corpus, layout or [])
        if not original and layouts != [Layout.SENTENCES]:
            corpus.warn_if_questions_leak()
        sizes = {name: estimate(source, name) for name in layouts}
        lines = [f"{name:<16}{size.rows:,} rows, {_megabytes(size.text_bytes)}" for name, size in sizes.items()]
        forecast = "\n".join(["To write, estimated, as text before compression:", *lines])
        if dry_run:
            say(forecast)
            return
        echo(forecast, err=True)
        for name, count in write.export(source, layouts, out).items():
            stored = sum(path.stat().st_size for path in (out / name).rglob("*") if path.is_file())
            say(f"{name:<16}{count:,} {'queries' if name == Layout.BEIR else 'rows'}, {_megabytes(stored)} on disk")
        say(f"{'Output':<16}{out}")
        if destination:
            say(f"Pushed to {hub.push(out, destination)}")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
