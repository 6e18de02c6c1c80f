"""Finds the code, formulas and URLs that no parser marks, in the visible text of any markup."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from decontext.markup.view import Protected, View

_WITHIN_PARAGRAPH = r"(?:(?!\n[ \t\r]*\n).)"
_URL = re.compile(
    r"""(?:\b(?:[a-z]{2,10}://|www\.|mailto:)|(?<![\w.@-])(?:[\w-]{1,63}\.){1,5}[a-z]{2,6}/)
        [^\s<>"\0]*[^\s<>".,;:!?)\]'’”*\0]
      | (?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+""",
    re.VERBOSE | re.IGNORECASE,
)
_FENCE = re.compile(r"^ {0,3}(```|~~~)[^\n`]*\n.*?(?:^ {0,3}\1|\Z)", re.MULTILINE | re.DOTALL)
_CODE = re.compile(r"(?<!`)(`{1,3})[^`\n]{1,1000}\1|</?[a-zA-Z][\w:-]{0,30}(?:\s[^<>\n]{0,300}=[^<>\n]{0,300})?/?>")
_DISPLAY = re.compile(
    r"\$\$.{1,5000}?\$\$|\\begin\{([\w*]{1,30})\}.{0,5000}?\\end\{\1\}|\\\[.{1,2000}?\\\]"
    rf"|\\\({_WITHIN_PARAGRAPH}{{1,1000}}?\\\)",
    re.DOTALL,
)
_DOLLARS = re.compile(rf"(?<!\\)\$((?:\\\$|(?!\$){_WITHIN_PARAGRAPH}){{1,2000}}+)\$", re.DOTALL)
_TEX = re.compile(r"\\[a-zA-Z]|[\^{}]|\w_\w")
_PROSE = re.compile(r"[a-zA-Z]{2,}[,.;:]?\s+[a-zA-Z]{2,}")


def protect(view: View) -> View:
    """Add to the view's protected ranges. Each search sees earlier finds blanked, and swallows any that it spans."""
    found = list(view.protected)
    searches: list[tuple[re.Pattern[str], Literal["code", "block", "formula", "url"]]] = [
        (_FENCE, "block"),
        (_DISPLAY, "formula"),
        (_DOLLARS, "formula"),
        (_CODE, "code"),
        (_URL, "url"),
    ]
    text = _blanked(view.text, found)
    for pattern, kind in searches:
        matches = _inline_formulas(text) if pattern is _DOLLARS else pattern.finditer(text)
        if new := [Protected(*match.span(), kind) for match in matches]:
            found += new
            text = _blanked(text, new)
    outermost: list[Protected] = []
    for item in sorted(found, key=lambda item: (item.start, -item.end)):
        if not outermost or item.start >= outermost[-1].end:
            outermost.append(item)
    return replace(view, protected=tuple(outermost))


def _blanked(text: str, ranges: list[Protected]) -> str:
    parts, position = [], 0
    for item in ranges:
        parts += [text[position : item.start], "\0" * (item.end - item.start)]
        position = item.end
    return "".join([*parts, text[position:]])


def _inline_formulas(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while match := _DOLLARS.search(text, position):
        if _is_money(text, match):
            position = match.end() - 1  # the second dollar may open a formula
        else:
            position = match.end()
            yield match


def _is_money(text: str, match: re.Match[str]) -> bool:
    """Whether two dollar signs are prices. In doubt they enclose a formula, which only costs an edit."""
    inside = match.group(1)
    if _TEX.search(inside):
        return False
    before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
    opens_price = bool(re.match(r" ?\.?\d", inside)) or before.isalnum()
    return opens_price and (after.isdigit() or bool(_PROSE.search(inside)))
