"""Pools: a question's correct answers among those of the questions most like it."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from decontext.errors import DecontextError
from decontext.selection.bm25 import Bm25
from decontext.selection.run_rows import RunRows
from decontext.sources.tables.columns import normalise

_TRUE_WORDS = ("true", "yes", "y", "t", "correct", "accepted")
_FALSE_WORDS = ("false", "no", "n", "f", "incorrect", "wrong", "")


class Pool(NamedTuple):
    """A question with the ids of its correct answers and of its candidates. It is a row of the `pools` config."""

    question_id: str
    question: str
    answer_ids: list[str]
    candidate_ids: list[str]

    @property
    def negatives(self) -> list[str]:
        return [key for key in dict.fromkeys(self.candidate_ids) if key not in self.answer_ids]


def check_votes(columns: Sequence[str]) -> None:
    """Refuse a table in which no column holds the answers' votes."""
    if "score" not in map(normalise, columns):
        raise DecontextError("--top-voted needs a column named score, with each answer's votes.")


def find_questions(rows: RunRows, *, top_voted: bool) -> tuple[dict[str, list[Pool]], dict[str, bytes]]:
    """Return each split's questions that have a correct answer, without candidates, and each answer's text hash."""
    if top_voted:
        check_votes(rows.column_names)
    found: dict[tuple[str, str], Pool] = {}
    best: dict[tuple[str, str], tuple[float, str]] = {}
    text_hashes = {}
    all_correct = rows.columns.label is None and not top_voted  # a table without labels lists correct answers
    for answer in rows.answers():
        if not answer.question.strip() or not answer.original.strip():
            continue
        key = answer.split, answer.question_id
        pool = found.setdefault(key, Pool(answer.question_id, answer.question, [], []))
        text_hashes[answer.id] = text_hash(answer.original)
        if all_correct or _number(answer.label, "label") > 0:
            pool.answer_ids.append(answer.id)
        elif top_voted and (votes := _number(answer.votes, "score")) > best.get(key, (0, ""))[0]:
            best[key] = votes, answer.id
    questions = defaultdict(list)
    for key, pool in found.items():
        if pool.answer_ids or key in best:
            questions[key[0]].append(pool._replace(answer_ids=pool.answer_ids or [best[key][1]]))
    if not questions:
        raise DecontextError(
            "No question has an answer that is marked correct. Name the column that marks one with --label-column, "
            "or take each question's best answer by votes with --top-voted."
        )
    return questions, text_hashes


def text_hash(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:12]


def fill_pools(pools: Sequence[Pool], text_hashes: Mapping[str, bytes], size: int) -> Iterator[Pool]:
    """Give candidates to the pools that have none: the hardest first, the correct ones last.

    Only the questions are searched. The answers' wording plays no part, so rewriting cannot change a pool.
    """
    if all(pool.candidate_ids for pool in pools):
        yield from pools
        return
    index = Bm25([pool.question for pool in pools])
    for pool in pools:
        if pool.candidate_ids:
            yield pool
            continue
        # A copy of a correct answer, or an answer to the same words, is no negative.
        seen, negatives = {text_hashes[key] for key in pool.answer_ids}, list[str]()
        others = (pools[number] for number in _descending(index.scores(pool.question), 2 * size))
        for key in (key for other in others if other.question != pool.question for key in other.answer_ids):
            if len(negatives) >= max(size - len(pool.answer_ids), 1):
                break
            if text_hashes[key] not in seen:
                seen.add(text_hashes[key])
                negatives.append(key)
        yield pool._replace(candidate_ids=[*negatives, *pool.answer_ids])


def _descending(scores: np.ndarray, likely: int) -> Iterator[int]:
    """Indices by falling score, ties in order. Most callers stop within `likely`, which spares sorting the rest."""
    bar = np.partition(scores, -likely)[-likely] if len(scores) > likely else -math.inf
    for part in (np.flatnonzero(scores > bar), np.flatnonzero(scores == bar), np.flatnonzero(scores < bar)):
        yield from map(int, part[np.argsort(-scores[part], kind="stable")])


def _number(value: Any, column: str) -> float:
    """Read a label or a count of votes, in which words such as "yes" and "no" stand for 1 and 0."""
    word = "" if value is None else str(value).strip().lower()
    if word in _TRUE_WORDS + _FALSE_WORDS:
        return float(word in _TRUE_WORDS)
    try:
        return float(word)
    except ValueError:
        raise DecontextError(f"The {column} {word[:40]!r} is neither a number nor true or false.") from None
