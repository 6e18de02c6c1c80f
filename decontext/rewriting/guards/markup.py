"""Keeps out the pastes after which the source would parse differently, such as a "*" that pairs with a later one."""

from collections.abc import Sequence

from decontext.markup.parse import visible_text
from decontext.markup.view import View
from decontext.rewriting.edits import splice
from decontext.rewriting.fitting.paste import Paste

_MAX_CHECKS = 64  # re-parses of one text, which keeps the cost linear however many pastes disturb its markup


def keeping_markup(view: View, pastes: Sequence[Paste]) -> list[Paste]:
    """Return the pastes that are safe. They come in text order, and those that overlap are tried apart."""
    if view.markup == "text" or not pastes:
        return list(pastes)
    outer: list[Paste] = []
    inner: list[Paste] = []
    for paste in pastes:
        (inner if outer and paste.start < outer[-1].end else outer).append(paste)
    return _safe_together(view, outer) + keeping_markup(view, inner)


def _safe_together(view: View, pastes: list[Paste]) -> list[Paste]:
    """Try all at once, and halve a group that fails."""
    kept: list[Paste] = []
    groups = [pastes]
    for _ in range(_MAX_CHECKS):
        if not groups:
            break
        group = groups.pop()
        spelled = [(paste.start, paste.end, *paste.spelled) for paste in kept + group]
        source = splice(view.source, ((*view.to_source(start, end), new) for start, end, _, new in spelled))
        expected = splice(view.text, ((start, end, new) for start, end, new, _ in spelled))
        if visible_text(source, view.markup).split() == expected[view.context_end :].split():
            kept += group
        elif len(group) > 1:
            groups += [group[len(group) // 2 :], group[: len(group) // 2]]
    return kept
