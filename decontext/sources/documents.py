"""Documents in Markdown, HTML or plain text, as a row per file."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyromark
import yaml

from decontext.errors import DecontextError
from decontext.markup.parse import visible_text
from decontext.markup.view import Markup
from decontext.sources.source import Batches, Columns, ReadLog, ReadOptions, Source
from decontext.sources.streams import MAX_RECORD, format_suffix, is_undecoded, open_text
from decontext.support.batches import batched

MARKUP_OF_SUFFIX: dict[str, Markup] = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".txt": "text",
}

_SCHEMA = pa.schema(dict.fromkeys(("path", "title", "markup", "text"), pa.string()))
_COLUMNS = Columns(answer="text", question="title", markup="markup")
_BATCH_ROWS = 20  # documents are far longer than answers
_TITLE_WITHIN = 100_000  # characters from the start
_LONGEST_TITLE = 300
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:)((?:.*\n){1,200}?)(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
# A first line of up to 15 words that ends like no sentence or lead-in, above a blank line or an underline.
_TEXT_TITLE = re.compile(r"\s*+((?:\S++[ \t]*+){1,15})(?<![.,;:])(?<![.,;:][ \t])\n(?:[=-]{3,}|[ \t]*)\n")


def open_documents(paths: Sequence[Path], root: Path, options: ReadOptions, log: ReadLog) -> Source:
    """Open files as rows of `path`, `title`, `markup` and `text`. Paths count from `root`, or from its folder."""
    folder = root if root.is_dir() else root.parent
    sound = list(islice((path for path in paths if _text(path, options, log) is not None), options.limit))

    def rows() -> Iterator[dict[str, str]]:
        for path in sound:
            text, markup = _text(path, options, log) or "", MARKUP_OF_SUFFIX[format_suffix(path)]
            yield {
                "path": _printable(path.relative_to(folder).as_posix()),
                "title": stated_title(text, markup) or _printable(_title_from_name(path)),
                "markup": markup,
                "text": text,
            }

    def batches() -> Batches:
        return (("train", pa.Table.from_pylist(batch, _SCHEMA)) for batch in batched(rows(), _BATCH_ROWS))

    return Source(_SCHEMA, _COLUMNS, len(sound), batches)


def _text(path: Path, options: ReadOptions, log: ReadLog) -> str | None:
    """Read a whole file. One that is not text is a malformed record, and gives None."""
    with open_text(path, options, log) as stream:
        text = stream.read(MAX_RECORD + 1)
    if len(text) > MAX_RECORD:
        raise DecontextError(f"{path}: a document may hold at most {MAX_RECORD:,} characters. Split it.")
    if "\0" in text or is_undecoded(text):
        number, line = next(
            (n, line) for n, line in enumerate(text.split("\n"), 1) if "\0" in line or is_undecoded(line)
        )
        log.bad_rows.add(path, number, "it holds bytes that are not text in the file's encoding", line[:1000])
        return None
    return text


def stated_title(text: str, markup: Markup) -> str | None:
    """Return the title in a document's front matter, `<title>` or first main heading, as one line of plain text."""
    start = re.sub(r"\r\n?", "\n", text[:_TITLE_WITHIN])
    if markup == "text":
        candidates = [match[1]] if (match := _TEXT_TITLE.match(start)) else []
    elif markup == "html":
        candidates = [_element_text(start, "title"), _element_text(start, "h1")]
    elif match := _FRONT_MATTER.match(start):
        candidates = [_front_matter_title(match[1]), _element_text(pyromark.html(start[match.end() :]), "h1")]
    else:
        candidates = [_element_text(pyromark.html(start), "h1")]
    titles = (" ".join(candidate.split()) for candidate in candidates)
    return next((title for title in titles if 0 < len(title) <= _LONGEST_TITLE and not is_undecoded(title)), None)


def _element_text(html: str, tag: str) -> str:
    """Return the visible text of the first such element, or nothing."""
    # Comments and drawings are matched only to be passed over: an icon has a <title> too.
    pattern = rf"<!--.*?(?:-->|\Z)|<svg\b.*?(?:</svg|\Z)|<{tag}(?:\s[^<>]*+)?>(?P<content>.*?)(?:</{tag}|\Z)"
    for match in re.finditer(pattern, html, re.IGNORECASE | re.DOTALL):
        if match["content"] is not None:
            with suppress(DecontextError):  # markup past a limit is the run's to report
                return visible_text(match["content"], "html").rstrip().removesuffix("¶")  # a link to the heading
    return ""


def _front_matter_title(block: str) -> str:
    try:
        title = yaml.load(block, yaml.BaseLoader).get("title")  # every value stays as it was typed
    except (yaml.YAMLError, AttributeError, RecursionError):
        return ""
    return title if isinstance(title, str) else ""


def _title_from_name(path: Path) -> str:
    """Make a title of a file's name, or of its folder's where the file is an index."""
    stem = path.name[: path.name.lower().rindex(format_suffix(path))]
    name = path.resolve().parent.name if stem.lower().strip("_") in ("index", "readme") else stem
    return re.sub(r"[\s_-]+", " ", name).strip() or stem


def _printable(name: str) -> str:
    """Make a file's name valid Unicode, which the file system does not require."""
    return os.fsencode(name).decode("utf-8", "replace")
