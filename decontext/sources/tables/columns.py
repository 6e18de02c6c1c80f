"""Recognising by their names the columns that hold the answer, the question and the label."""

import re
from collections.abc import Sequence

from decontext.errors import DecontextError
from decontext.sources.source import Columns, ReadOptions

# Tiers of names, the surest first.
ANSWER_NAMES = (
    ("answer",),
    ("answers", "answer_text", "answer_body", "answertext", "answerbody"),
    ("body", "text", "response", "reply", "content", "passage", "completion"),
)
# Names that count only for a column of lists, and only for a field of the objects in such a list.
ANSWER_LISTS = ("candidates", "messages", "conversations", "conversation")
ANSWER_FIELDS = (*ANSWER_NAMES, ("sentence",))
_QUESTION_NAMES = (("question",), ("question_title", "question_text", "query"), ("title",))
_LABEL_NAMES = (("label",), ("labels", "is_accepted", "accepted", "is_correct"))
_QUESTION_ID_NAMES = (("question_id",), ("questionid", "qid", "q_id", "query_id"))
_STANDARD = frozenset({"answer", "question", "label", "question_id", "answer_id", "split", "clusters"})


def normalise(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip("\ufeff\u200b").strip().lower())


def header_name(typed: str) -> str:
    """Turn a header cell into a column's name: " Question ID " is `question_id`, and others only lose outer spaces."""
    return normalise(typed) if normalise(typed) in _STANDARD else typed.strip("\ufeff\u200b").strip()


def names_an_answer(cells: Sequence[str], options: ReadOptions) -> bool:
    wanted = (
        {normalise(options.answer_column)}
        if options.answer_column
        else {name for tier in ANSWER_NAMES for name in tier}
    )
    return any(normalise(cell) in wanted for cell in cells if len(cell) < 200)


def count_known_names(cells: Sequence[str]) -> int:
    """Count the parts (answer, question, label, id) for which a row has a usual name."""
    names = {normalise(cell) for cell in cells if len(cell) < 200}
    parts = (ANSWER_NAMES, _QUESTION_NAMES, _LABEL_NAMES, _QUESTION_ID_NAMES, (("id", "answer_id"),))
    return sum(any(names.intersection(tier) for tier in tiers) for tiers in parts)


def find_columns(names: Sequence[str], options: ReadOptions, answer: str, *, missing_ok: bool = False) -> Columns:
    """Find the other parts among the columns. Unless `missing_ok`, a column that the user named must be there."""
    others = [name for name in names if name != answer]

    def find(tiers: Sequence[Sequence[str]], wanted: str | None = None, flag: str = "") -> str | None:
        if wanted is not None and not missing_ok:
            return _named(others, wanted, flag)
        matches = _best_matches(others, [[normalise(wanted)]] if wanted else tiers)
        return matches[0] if len(matches) == 1 else None

    return Columns(
        answer=answer,
        question=find(_QUESTION_NAMES, options.question_column, "--question-column"),
        label=find(_LABEL_NAMES, options.label_column, "--label-column"),
        question_id=find(_QUESTION_ID_NAMES),
        clusters=find([["clusters"]]),
    )


def find_answer(names: Sequence[str], wanted: str | None, tiers: Sequence[Sequence[str]] = ANSWER_NAMES) -> str:
    if wanted is not None:
        return _named(names, wanted, "--answer-column")
    matches = _best_matches(names, tiers)
    if len(matches) != 1:
        cause = (
            f"{' and '.join(map(repr, matches))} could each hold the answers"
            if matches
            else "No column is named like an answer"
        )
        raise DecontextError(f"{cause}. Name one with --answer-column. {_listing(names)}")
    return matches[0]


def _best_matches(names: Sequence[str], tiers: Sequence[Sequence[str]]) -> list[str]:
    return next(filter(None, ([name for name in names if normalise(name) in tier] for tier in tiers)), [])


def _named(names: Sequence[str], wanted: str, flag: str) -> str:
    matches = [wanted] if wanted in names else _best_matches(names, [[normalise(wanted)]])
    if len(matches) != 1:
        raise DecontextError(
            f"{flag} {wanted!r} matches {'several columns' if matches else 'no column'}. {_listing(names)}"
        )
    return matches[0]


def _listing(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:40])
    return f"The columns found are: {shown or 'none'}{', ...' if len(names) > 40 else ''}."
