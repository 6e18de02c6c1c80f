"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, get_args

from typer import Argument, Option

from decontext import settings
from decontext.cli.config import load_config
from decontext.resolvers.table import PARSING, SPECS


class EngineChoice(StrEnum):
    local = "local"
    ray = "ray"


# Typer takes a Literal for one choice, but only an Enum for a repeatable one.
ModeChoice = StrEnum("ModeChoice", get_args(settings.Mode))  # type: ignore[misc]

RESOLVER_HELP = (
    f"{', '.join(SPECS)}, stanza, or given to take chains from the input. `decontext resolvers` lists them all."
)
MODEL_HELP = (
    "A model folder or a Hub id; for bert-coref also base (accurate; fetches RoBERTa-base once), large (the most "
    "accurate, and slow; fetches RoBERTa-large once), small (fast, bundled) or an AllenNLP archive. "
    "By default the resolver's bundled model: for bert-coref base, or small if base cannot be fetched."
)
Resolver = Annotated[str, Option(metavar="NAME", help=RESOLVER_HELP)]
Model = Annotated[str | None, Option(metavar="NAME", help=MODEL_HELP)]
SpacyModel = Annotated[
    str | None,
    Option(metavar="NAME", help=f"An installed en_core_web_* to parse with, for {', '.join(PARSING)}."),
]
Mode = Annotated[settings.Mode, Option(help="Replace pronouns only, or noun phrases too.")]
MinConfidence = Annotated[
    float | None,
    Option(metavar="P", help="Make no edit below this confidence; 0 applies every link. By default the model's own."),
]
Verbatim = Annotated[
    bool, Option("--verbatim", help="Paste the antecedent as it stands, without fitting its grammar.")
]
MaxWords = Annotated[int, Option(metavar="N", help="Past this many words, paste only the antecedent's core phrase.")]
Context = Annotated[
    settings.Context | None,
    Option(
        help="title: read each text under its question or title, and a section under its headings, so that an edit "
        "may paste from there. By default none, or title with --chunk-words.",
        show_default=False,
    ),
]
Scope = Annotated[
    settings.Scope, Option(help="sentence: edit a mention only where its sentence has not yet named the entity.")
]
ChunkWords = Annotated[
    int | None,
    Option(metavar="N", help="Make chunks that stand alone, each with at most N words of its own; 1 gives sentences."),
]
Markup = Annotated[settings.MarkupSetting, Option(help="How the text is marked up; auto detects it for each text.")]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")]
FullPrecision = Annotated[
    bool, Option("--full-precision", help="Compute in float32, not in int8 on a CPU or float16 on CUDA. Slower.")
]
RunFolder = Annotated[Path, Argument(metavar="DIR", help="The output folder of a finished run.")]
FallbackPoolSize = Annotated[
    int, Option(metavar="N", min=2, help="Candidates per question, where a run has no pools.")
]
TopVoted = Annotated[
    bool, Option("--top-voted", help="Where no answer is marked correct, take the one with the highest score.")
]
Push = Annotated[str | None, Option(metavar="REPO", help="Publish to this Hub dataset when done.")]
Config = Annotated[
    Path | None,
    Option(metavar="FILE", callback=load_config, is_eager=True, help="Read these options from TOML. Flags win."),
]
ConfigName = Annotated[
    str, Option(metavar="NAME", help="The dataset config to push as, so that several runs can share a repository.")
]
Public = Annotated[bool, Option("--public", help="Create the repository as public, or push to one that is.")]
