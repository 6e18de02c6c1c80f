"""`decontext train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from decontext.cli import options
from decontext.cli.console import reporting, say
from decontext.cli.score import score_table


def train(
    recipe: Annotated[
        Path,
        Argument(metavar="RECIPE", help="A TOML recipe, or a bert-coref model to fine-tune: a size or a folder."),
    ],
    data: Annotated[
        Path, Option(metavar="DIR", help="The folder of <corpus>.<split>.jsonl, .conllu, .conll or .tbf files.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The model folder to write. By default out/<recipe>.")
    ] = None,
    device: options.Device = "auto",
    overwrite: Annotated[bool, Option("--overwrite", help="Start afresh instead of resuming.")] = False,
) -> None:
    """Train or fine-tune a resolver into a folder that --model loads. After a stop, the same command resumes."""
    with reporting(
        f"Run the same command again{' without --overwrite' if overwrite else ''} to resume from the last checkpoint."
    ):
        from decontext.training import train as training

        home = recipe.resolve().parent
        name = f"{home.parent.name}-{home.name}" if recipe.stem == "recipe" else recipe.stem
        folder = out or Path("out", name if recipe.is_file() else f"{name}-tuned")
        if scores := training.train(recipe, data, folder, device=device, overwrite=overwrite):
            say(f"Scores on dev:\n{score_table([scores])}")
        say(f"The model is in {folder}. Use it with --model.")
