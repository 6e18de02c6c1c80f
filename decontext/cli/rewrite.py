"""`decontext rewrite`."""

import sys
from io import BytesIO
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from decontext.cli import options
from decontext.cli.console import reporting, say
from decontext.errors import DecontextError
from decontext.settings import Settings

if TYPE_CHECKING:
    from decontext.chunking.chunk import Chunk


def rewrite(
    text: Annotated[
        str | None, Argument(metavar="[TEXT]", help="By default, or with -, standard input.", show_default=False)
    ] = None,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The question or title to read it under. It implies --context title.")
    ] = None,
    resolver: options.Resolver = Settings.resolver,
    model: options.Model = None,
    spacy_model: options.SpacyModel = None,
    mode: options.Mode = Settings.mode,
    min_confidence: options.MinConfidence = None,
    verbatim: options.Verbatim = False,
    max_words: options.MaxWords = Settings.max_words,
    context: options.Context = None,
    scope: options.Scope = Settings.scope,
    chunk_words: options.ChunkWords = None,
    markup: options.Markup = Settings.markup,
    clusters: Annotated[
        str | None, Option(metavar="JSON", help="The chains for --resolver given, as [[[start, end], ...], ...].")
    ] = None,
    device: options.Device = "auto",
    full_precision: options.FullPrecision = False,
    explain: Annotated[
        bool, Option("--explain", help="Also show the chains, the edits, and why each other mention stayed.")
    ] = False,
) -> None:
    """Rewrite one text and print the result, or with --chunk-words its chunks."""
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
            context="title" if context is None and title is not None else context,
            scope=scope,
            chunk_words=chunk_words,
        )
        if title is not None and context == "none" and chunk_words is None:
            raise DecontextError("With --context none the title is not read. Leave out one of the two.")
        if explain and chunk_words is not None:
            raise DecontextError(
                "--explain shows the edits of the whole text, not of chunks. Leave out one of the two."
            )
        if (clusters is not None) != settings.takes_clusters:
            raise DecontextError("Pass --clusters with --resolver given, and with no other.")
        source, encoding = _standard_input() if text in (None, "-") else (str(text), "utf-8")
        item = Item(source, title, clusters)
        engine = Engine(settings, device)
        (resolved,) = engine.resolve([item])
        if explain:
            from decontext.cli.explain import explain as explained

            say(explained(resolved, engine.rules))
            return
        if chunk_words is None:
            result = resolved.rewrite(engine.rules).text
        else:
            result = "\n".join(map(_printed, resolved.chunks(engine.rules, chunk_words)))
        # As bytes, so that piped text keeps its line ends, and gains none.
        ending = "" if result.endswith("\n") or (text in (None, "-") and not sys.stdout.isatty()) else "\n"
        # Any code page is read as Windows-1252, so only that gives its bytes back. A title may lie outside it.
        encoding = encoding if encoding == "cp1252" and title is None else "utf-8"
        sys.stdout.buffer.write((result + ending).encode(encoding, "surrogateescape"))


def _printed(chunk: "Chunk") -> str:
    label = f"--- {chunk.index} (stands alone: {chunk.stands_alone:.2f}) {chunk.title}"
    return f"{label.rstrip()}\n{chunk.text}\n"


def _standard_input() -> tuple[str, str]:
    """Return the text and the name of its encoding."""
    from decontext.support.text_files import decode, detect_encoding

    if sys.stdin.isatty():
        print("Type the text, then Ctrl-D.", file=sys.stderr)
    data = sys.stdin.buffer.read()
    return decode(data), detect_encoding(BytesIO(data))
