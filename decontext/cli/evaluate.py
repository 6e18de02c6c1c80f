"""`decontext evaluate`."""

import json
import logging
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, echo

from decontext.cli import options
from decontext.cli.console import reporting, say
from decontext.errors import DecontextError
from decontext.selection.choices import BUDGET_WORDS, PoolOptions, SelectorName
from decontext.selection.selectors.presets import PresetName
from decontext.settings import Settings

_INPUTS_HELP = (
    "Finished runs. With --resolver, also inputs to rewrite first. With --chunk-words, files of documents whose "
    "questions are answered by spans."
)
_FOR_CHUNKS = (
    "inputs chunk_words budget_words selector encoder resolver model out device as_json config".split()
)  # the other options are for ranking answers

_log = logging.getLogger(__name__)


class TrainingText(StrEnum):
    original = "original"
    rewritten = "rewritten"


class Rewriting(StrEnum):
    default = "default"
    paper = "paper"


def evaluate(
    context: Context,
    inputs: Annotated[list[str], Argument(metavar="DIR...", help=_INPUTS_HELP)],
    selector: Annotated[
        list[SelectorName] | None,
        Option(help="Repeat it for several. By default sentence-bert, and for chunks bm25 too."),
    ] = None,
    chunk_words: Annotated[
        list[int] | None, Option(metavar="N", min=1, help="Measure retrieval over chunks of this size. Repeatable.")
    ] = None,
    budget_words: Annotated[
        int, Option(metavar="N", min=1, help="With --chunk-words: how many words of the results are read.")
    ] = BUDGET_WORDS,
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
    """Measure whether rewriting helps to rank answers or, with --chunk-words, whether chunks help to find them."""
    with reporting("Runs, embeddings and trained selectors are kept: run the same command again to resume."):
        from decontext.cli.model_choices import pair_models
        from decontext.selection.corpus import Corpus
        from decontext.selection.evaluate.experiment import Experiment, merge_inputs
        from decontext.selection.evaluate.results import result_rows, result_table, save_plot
        from decontext.selection.evaluate.sweep import Sweep, combine
        from decontext.selection.selectors.registry import SelectorFactory

        defaults = [SelectorName.BM25, SelectorName.SENTENCE_BERT] if chunk_words else [SelectorName.SENTENCE_BERT]
        names = list(dict.fromkeys(selector or defaults))
        _check(context, names, plot)
        selectors = SelectorFactory(
            cache=out / "evaluation-cache", encoder=encoder, preset=preset, glove=glove, seeds=seeds, device=device
        )
        if chunk_words:
            from decontext.selection.retrieval.comparison import ChunkExperiment, retrieval_table

            search = ChunkExperiment(selectors=selectors, names=names, sizes=chunk_words, budget=budget_words)
            found = search.run(inputs, pair_models(resolver or [Settings.resolver], model or [], None, None))
            say(json.dumps(found, indent=2) if as_json else retrieval_table(found))
            return
        pools = PoolOptions(pool_size, top_voted)
        modes = [item.value for item in mode or ()] or [Settings.mode]
        variants = combine(pair_models(resolver or [], model or [], None, None), modes, rewriting or ["default"])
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


def _check(context: Context, selectors: list[SelectorName], plot: Path | None) -> None:
    """Refuse the options that do not fit together."""
    sources = {name: context.get_parameter_source(name) for name in context.params}
    given = {name for name, source in sources.items() if source and source.name != "DEFAULT"}
    if "chunk_words" in given:
        if misplaced := sorted(given.difference(_FOR_CHUNKS)):
            raise DecontextError(
                f"--{misplaced[0].replace('_', '-')} does not apply with --chunk-words. Leave it out."
            )
        if not {SelectorName.BM25, SelectorName.SENTENCE_BERT}.issuperset(selectors):
            raise DecontextError("Chunks are searched with --selector bm25 or sentence-bert.")
    elif "budget_words" in given:
        raise DecontextError("--budget-words is for chunks. Add --chunk-words N, or leave it out.")
    elif given & {"model", "mode", "rewriting"} and "resolver" not in given:
        raise DecontextError("--model, --mode and --rewriting describe new runs. Add --resolver, or leave them out.")
    if plot and plot.suffix not in (".png", ".svg", ".pdf"):
        raise DecontextError(f"--plot takes a .png, .svg or .pdf file, not {plot}.")
    embeds = SelectorName.SENTENCE_BERT in selectors or SelectorName.BEST_SENTENCE in selectors
    if embeds and not find_spec("sentence_transformers"):
        raise DecontextError(f"This selector needs sentence-transformers. Choose --selector bm25, or {_INSTALL}")
