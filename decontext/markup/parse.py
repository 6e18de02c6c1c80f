"""Parses a source text, in any markup, into its view."""

import re
from dataclasses import replace

from decontext.errors import DecontextError
from decontext.markup.blocks import plain_text_blocks
from decontext.markup.html import view_html
from decontext.markup.markdown import view_markdown
from decontext.markup.protection import protect
from decontext.markup.view import Markup, View

MAX_CHARACTERS = 2_000_000

_HTML = re.compile(r"\s*<(?:!doctype|html|body|p|div|ul|ol|pre|blockquote|h[1-6]|table)[\s>]", re.IGNORECASE)
# Markdown may embed HTML, and reads plain prose as it stands, so it is the safe guess for any sign of either.
_MARKDOWN = re.compile(r"[`*_]|~~|\]\(|\]:|\]\[|</?[a-zA-Z!]|&#?\w+;|^(?: {0,3}(?:>|#{1,6} )| {4}|\t)", re.MULTILINE)
_MARKDOWN_BLOCK = re.compile(r"^(?:```|~~~)", re.MULTILINE)
_SURROGATE = re.compile("[\ud800-\udfff]")


def detect_markup(source: str) -> Markup:
    """Guess whether a source is HTML, Markdown or plain text."""
    if _HTML.match(source) and source.rstrip().endswith(">") and not _MARKDOWN_BLOCK.search(source):
        return "html"
    return "markdown" if _MARKDOWN.search(source) else "text"


def parse(source: str, markup: Markup | None = None) -> View:
    """Find the visible text and what is protected in it. With no `markup`, it is detected from the text."""
    if len(source) > MAX_CHARACTERS:
        raise DecontextError(f"The text has {len(source):,} characters; the limit is {MAX_CHARACTERS:,}. Split it.")
    view = protect(replace(_walk(source, markup or detect_markup(source)), source=source))
    return replace(view, blocks=plain_text_blocks(view)) if view.markup == "text" else view


def with_title(view: View, title: str | None) -> View:
    """Return the view as it is read in context: under the title, which is plain text, and with its headings."""
    if not title or title.isspace():
        return view.under_title(None)
    parsed = parse(title, "text")
    return view.under_title(parsed.text, parsed.protected)


def visible_text(source: str, markup: Markup) -> str:
    """Return only the text that a reader sees."""
    return _walk(source, markup).text


def _walk(source: str, markup: Markup) -> View:
    readable = _SURROGATE.sub("\ufffd", source)  # the parsers and tokenizers take only valid Unicode
    return {"text": View.plain, "html": view_html, "markdown": view_markdown}[markup](readable)
