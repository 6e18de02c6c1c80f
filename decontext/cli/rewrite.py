"""`decontext rewrite`."""

import sys
from typing import Annotated

from typer import Argument, Option

from decontext.cli import options
from decontext.cli.console import reporting, say
from decontext.errors import DecontextError
from decontext.settings import Settings


def rewrite(
    text: Annotated[
        str | None, Argument(metavar="[TEXT]", help="By default, or with -, standard input.", show_default=False)
    ] = None,
    resolver: options.Resolver = Settings.resolver,
    model: options.Model = None,
    spacy_model: options.SpacyModel = None,
    mode: options.Mode = Settings.mode,
    min_confidence: options.MinConfidence = None,
    verbatim: options.Verbatim = False,
    max_words: options.MaxWords = Settings.max_words,
    markup: options.Markup = Settings.markup,
    clusters: Annotated[
        str | None, Option(metavar="JSON", help="The chains for --resolver given, as [[[start, end], ...], ...].")
    ] = None,
    device: options.Device = "auto",
    full_precision: options.FullPrecision = False,
    explain: Annotated[bool, Option("--explain", help="Also show the chains, the edits and those held back.")] = False,
) -> None:
    """Rewrite one text and print the result."""
    with reporting():
        from decontext.engine import Engine, Item

        settings = Settings(
            resolver=resolver,
            mode=mode,
            model=model,
            min_confidence=min_confidence,
            verbatim=verbatim,
            max_words=max_words,
            markup=markup,
            spacy_model=spacy_model,
            full_precision=full_precision,
        )
        if (clusters is not None) != settings.takes_clusters:
            raise DecontextError("Pass --clusters with --resolver given, and with no other.")
        item = Item(_standard_input() if text in (None, "-") else str(text), clusters=clusters)
        engine = Engine(settings, device)
        (resolved,) = engine.resolve([item])
        if explain:
            from decontext.cli.explain import explain as explained

            say(explained(resolved, engine.rules))
            return
        result = resolved.rewrite(engine.rules).text
        # As bytes, so that piped text keeps its line ends, and gains none.
        ending = "" if result.endswith("\n") or (text in (None, "-") and not sys.stdout.isatty()) else "\n"
        sys.stdout.buffer.write((result + ending).encode("utf-8", "surrogateescape"))


def _standard_input() -> str:
    if sys.stdin.isatty():
        print("Type the text, then Ctrl-D.", file=sys.stderr)
    data = sys.stdin.buffer.read()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", "replace")
    return data.decode("utf-8", "surrogateescape")
