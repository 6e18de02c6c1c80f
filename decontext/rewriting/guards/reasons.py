"""Runs guards, and turns the name of the one that objects into the reason that `rewrite --explain` shows."""

from collections.abc import Callable, Iterable
from typing import ParamSpec

Arguments = ParamSpec("Arguments")


def first_objection(
    guards: Iterable[Callable[Arguments, bool]], *arguments: Arguments.args, **keywords: Arguments.kwargs
) -> str | None:
    """Return the name, in words, of the first guard that holds, or None if the edit may be made."""
    return next((guard.__name__.replace("_", " ") for guard in guards if guard(*arguments, **keywords)), None)
