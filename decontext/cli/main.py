"""The command and its subcommands."""

import atexit
import gc
import os
from typing import Annotated

import typer

from decontext import __version__
from decontext.cli import evaluate, export, push, report, resolvers, rewrite, run, score, train

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for command in (
    run.run,
    rewrite.rewrite,
    report.report,
    push.push,
    export.export,
    evaluate.evaluate,
    resolvers.resolvers,
    score.score,
    train.train,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"decontext {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Rewrite Q&A answers so that their sentences stand alone. Try `decontext run`, which uses a bundled sample."""
    # PyTorch reads this when it is imported. By default its threads spin while they wait for each other, and so keep
    # the core from the very thread that they wait for if another program is running.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Importing PyTorch makes a great many objects, none of them garbage. Walking through them again and again, and
    # once more at the exit, would take a fifth of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
