"""`decontext evaluate`."""

import json
import logging
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from decontext.cli import options
from decontext.cli.console import reporting, say
from decontext.errors import DecontextError
from decontext.selection.choices import PoolOptions, SelectorName
from decontext.selection.selectors.presets import PresetName

_log = logging.getLogger(__name__)


class TrainingText(StrEnum):
    original = "original"
    rewritten = "rewritten"


class Rewriting(StrEnum):
    default = "default"
    paper = "paper"


def evaluate(
    inputs: Annotated[
        list[str], Argument(metavar="DIR...", help="Finished runs. With --resolver, also inputs to rewrite first.")
    ],
    selector: Annotated[
        list[SelectorName] | None, Option(help="Repeat it for several. By default sentence-bert.")
    ] = None,
    split: Annotated[
        str, Option(metavar="NAME", help="The split to score. Untrained selectors take any, or `all`.")
    ] = "test",
    train_on: Annotated[
        TrainingText, Option(help="What the selectors that read rewritten text learn from.")
    ] = TrainingText.original,
    seeds: Annotated[int, Option(metavar="N", min=1, help="How often to train each trained selector.")] = 3,
    preset: Annotated[PresetName, Option(help="Sizes and rates of the trained selectors.")] = PresetName.CPU,
    glove: Annotated[
        Path | None, Option(metavar="FILE", help="Their word vectors. By default the bundled word pieces.")
    ] = None,
    encoder: Annotated[
        str, Option(metavar="NAME", help="The sentence-transformers model of sentence-bert and best-sentence.")
    ] = "sentence-transformers/all-mpnet-base-v2",
    pool_size: options.FallbackPoolSize = PoolOptions.size,
    top_voted: options.TopVoted = False,
    merge: Annotated[bool, Option("--merge", help="Join the runs that differ only in their input.")] = False,
    resolver: Annotated[
        list[str] | None, Option(metavar="NAME", help="Rewrite the inputs with this resolver. Repeat it for several.")
    ] = None,
    model: Annotated[list[str] | None, Option(metavar="NAME", help="With --resolver: its model. Repeatable.")] = None,
    mode: Annotated[
        list[options.ModeChoice] | None, Option(help="With --resolver. Repeatable; by default pronoun.")
    ] = None,
    rewriting: Annotated[
        list[Rewriting] | None, Option(help="With --resolver. Repeatable; paper is --verbatim --min-confidence 0.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where new runs, the cache and the plot go.")] = Path("out"),
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="A .png, .svg or .pdf. By default evaluation.png in --out.")
    ] = None,
    device: options.Device = "auto",
    as_json: Annotated[bool, Option("--json", help="Print a list with one object per run and selector.")] = False,
    config: options.Config = None,
) -> None:
    """Measure whether rewriting helps answer selection: the same pools, ranked before and after."""
    with reporting("Runs, embeddings and trained selectors are kept: run the same command again to resume."):
        from decontext.cli.model_choices import pair_models
        from decontext.selection.corpus import Corpus
        from decontext.selection.evaluate.experiment import Experiment, merge_inputs
        from decontext.selection.evaluate.results import result_rows, result_table, save_plot
        from decontext.selection.evaluate.sweep import Sweep, combine
        from decontext.selection.selectors.registry import SelectorFactory

        names = list(dict.fromkeys(selector or [SelectorName.SENTENCE_BERT]))
        _check(names, plot, rewrites=bool(resolver), describes_runs=bool(model or mode or rewriting))
        pools = PoolOptions(pool_size, top_voted)
        modes = [item.value for item in mode or [options.ModeChoice.pronoun]]
        variants = combine(pair_models(resolver or [], model or [], None, None), modes, rewriting or ["default"])
        selectors = SelectorFactory(
            cache=out / "evaluation-cache", encoder=encoder, preset=preset, glove=glove, seeds=seeds, device=device
        )
        experiment = Experiment(selectors, names, split, train_rewritten=train_on is TrainingText.rewritten)
        trials = [
            trial
            for name, folder in Sweep(variants, out, pools, device).folders(inputs)
            for trial in experiment.run(name, Corpus(folder, pools))
        ]
        rows = result_rows(merge_inputs(trials) if merge else trials)
        say(json.dumps(rows, indent=2) if as_json else result_table(rows))
        if find_spec("matplotlib"):
            plot = plot or out / "evaluation.png"
            save_plot(rows, plot)
            echo(f"Saved the plot as {plot}", err=True)
        else:
            _log.warning("There is no plot. For one, %s", _INSTALL)


_INSTALL = "install decontext with its extra: pip install '.[evaluate]' in its checkout."


def _check(selectors: list[SelectorName], plot: Path | None, *, rewrites: bool, describes_runs: bool) -> None:
    if describes_runs and not rewrites:
        raise DecontextError("--model, --mode and --rewriting describe new runs. Add --resolver, or leave them out.")
    if plot and plot.suffix not in (".png", ".svg", ".pdf"):
        raise DecontextError(f"--plot takes a .png, .svg or .pdf file, not {plot}.")
    embeds = SelectorName.SENTENCE_BERT in selectors or SelectorName.BEST_SENTENCE in selectors
    if embeds and not find_spec("sentence_transformers"):
        raise DecontextError(f"This selector needs sentence-transformers. Choose --selector bm25, or {_INSTALL}")
