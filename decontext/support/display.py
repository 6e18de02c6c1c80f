"""Users' text stays text in the cards that we write and on the terminal."""

import re

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|~$&#!{}]|(?<![^\W_])_|_(?![^\W_])")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def markdown_text(text: object) -> str:
    """One line in which nothing is markup."""
    return _MARKDOWN_SPECIAL.sub(lambda match: "\\" + match.group(), terminal_text(" ".join(str(text).split())))


def terminal_text(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return _CONTROL.sub(lambda match: ascii(match.group())[1:-1], text)


def aligned(lines: list[list[str]], names: int) -> str:
    """A table for the terminal. Its first `names` columns are set to the left."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            (cell.ljust if index < names else cell.rjust)(widths[index]) for index, cell in enumerate(line)
        ).rstrip()
        for line in lines
    )
