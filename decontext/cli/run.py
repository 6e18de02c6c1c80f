"""`decontext run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from decontext.cli import options
from decontext.cli.console import reporting, say
from decontext.cli.options import EngineChoice
from decontext.cli.push import destination_of
from decontext.errors import DecontextError
from decontext.settings import Settings

_INPUT_HELP = (
    "A Stack Exchange dump, a table (CSV, TSV, JSON, JSON Lines, xlsx, Parquet), a folder or quoted glob of splits, "
    "a BEIR or COALA folder, Markdown, HTML or text files, or a Hub dataset id. By default the bundled sample."
)


def run(
    input: Annotated[str | None, Argument(metavar="[INPUT]", help=_INPUT_HELP, show_default=False)] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The output folder. By default out/<input>-<resolver>-<mode>.")
    ] = None,
    resolver: options.Resolver = Settings.resolver,
    model: options.Model = None,
    spacy_model: options.SpacyModel = None,
    mode: options.Mode = Settings.mode,
    context: options.Context = None,
    scope: options.Scope = Settings.scope,
    chunk_words: options.ChunkWords = None,
    min_confidence: options.MinConfidence = None,
    verbatim: options.Verbatim = False,
    max_words: options.MaxWords = Settings.max_words,
    markup: options.Markup = Settings.markup,
    answer_column: Annotated[
        str | None, Option(metavar="NAME", help="The text to rewrite, if not recognised.")
    ] = None,
    question_column: Annotated[str | None, Option(metavar="NAME", help="The question, if not recognised.")] = None,
    label_column: Annotated[
        str | None, Option(metavar="NAME", help="What marks a correct answer, if not recognised.")
    ] = None,
    no_header: Annotated[
        bool, Option("--no-header", help="The table has no header row; its columns are called column_1, column_2, ...")
    ] = False,
    limit: Annotated[
        int | None, Option(metavar="N", min=1, help="Take only the first N rows, without reading the rest.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="For text that is not UTF-8, UTF-16 or Windows-1252.")
    ] = None,
    site: Annotated[
        str | None, Option(metavar="NAME", help="The site that a dump is from, or the one to pick from several.")
    ] = None,
    dataset_config: Annotated[
        str | None, Option(metavar="NAME", help="Which config of a Hub dataset to read.")
    ] = None,
    revision: Annotated[
        str | None, Option(metavar="REV", help="Which branch, tag or commit of a Hub dataset to read.")
    ] = None,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="Set malformed records aside in bad-rows.jsonl.")
    ] = False,
    keep_markup: Annotated[
        bool, Option("--keep-markup", help="Keep a dump's HTML instead of making it plain text.")
    ] = False,
    keep_chains: Annotated[bool, Option("--keep-chains", help="Add a column with the resolver's chains.")] = False,
    split_ratios: Annotated[
        str | None,
        Option(metavar="A/B/C", help="Split by question into train, validation and test. A dump gets 70/15/15."),
    ] = None,
    pool_size: Annotated[
        int | None, Option(metavar="N", min=2, help="Add pools of N candidates per question, for answer selection.")
    ] = None,
    top_voted: options.TopVoted = False,
    shard_rows: Annotated[int, Option(metavar="N", min=1, help="Rows per Parquet file.")] = 5000,
    device: options.Device = "auto",
    full_precision: options.FullPrecision = False,
    workers: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            help="Processes that share the cores, or that feed the GPUs; on Ray, actors. By default what fits.",
        ),
    ] = None,
    engine: Annotated[EngineChoice, Option(help="Work on this machine, or on a Ray cluster.")] = EngineChoice.local,
    ray_address: Annotated[
        str | None,
        Option(metavar="HOST:PORT", help="The cluster to join, or auto. By default it starts its own."),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the run in the output folder instead of resuming it.")
    ] = False,
    reuse: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="Take the resolutions of an earlier run by the same model, for the texts that it saw."
        ),
    ] = None,
    push: options.Push = None,
    config_name: options.ConfigName = "default",
    public: options.Public = False,
    config: options.Config = None,
) -> None:
    """Rewrite a corpus and write it as a Parquet dataset. After a stop, the same command resumes."""
    again = "the same command again without --overwrite" if overwrite else "the same command again"
    with reporting(f"Finished work is kept: run {again} to resume."):
        from decontext.cli.summary import summarise
        from decontext.pipeline.executors.ray import RayCluster
        from decontext.pipeline.job import Job
        from decontext.pipeline.splits import parse_ratios
        from decontext.selection.choices import PoolOptions
        from decontext.sources.open import input_name
        from decontext.sources.source import ReadOptions
        from decontext.workflow import run_and_publish

        if ray_address and engine is not EngineChoice.ray:
            raise DecontextError("--ray-address is for Ray. Add --engine ray, or leave it out.")
        if top_voted and pool_size is None:
            raise DecontextError("--top-voted is for pools. Add --pool-size N, or leave it out.")
        name = f"{input_name(input)}-{resolver}-{mode}" + (f"-first-{limit}" if limit else "")
        job = Job(
            input=input,
            out=out or Path("out", name),
            settings=Settings(
                resolver=resolver,
                mode=mode,
                model=model,
                context=context,
                scope=scope,
                chunk_words=chunk_words,
                min_confidence=min_confidence,
                verbatim=verbatim,
                max_words=max_words,
                markup=markup,
                spacy_model=spacy_model,
                full_precision=full_precision,
            ),
            read_options=ReadOptions(
                answer_column=answer_column,
                question_column=question_column,
                label_column=label_column,
                site=site,
                dataset_config=dataset_config,
                revision=revision,
                encoding=encoding,
                no_header=no_header,
                limit=limit,
                skip_bad_rows=skip_bad_rows,
            ),
            shard_rows=shard_rows,
            split_ratios=None if split_ratios is None else parse_ratios(split_ratios),
            keep_markup=keep_markup,
            keep_chains=keep_chains,
            device=device,
            overwrite=overwrite,
            reuse=reuse,
            workers=workers,
            cluster=RayCluster(ray_address) if engine is EngineChoice.ray else None,
        )
        address = run_and_publish(
            job,
            pools=None if pool_size is None else PoolOptions(pool_size, top_voted),
            destination=destination_of(push, config_name, public),
            show=lambda report: say(summarise(report, job.out)),
        )
        if address:
            say(f"Pushed to {address}")
