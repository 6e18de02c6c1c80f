"""Pools: a question's correct answers among those of the questions most like it."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from decontext.errors import DecontextError
from decontext.selection.labels import NONE_CORRECT, as_number, votes_column
from decontext.selection.run_rows import RunRows
from decontext.selection.similar import QuestionIndex

_TRIES = 20  # answers looked at per place in a pool, so that a corpus of copies is not read whole for each question


class Pool(NamedTuple):
    """A question with the ids of its correct answers and of its candidates. It is a row of the `pools` config."""

    question_id: str
    question: str
    answer_ids: list[str]
    candidate_ids: list[str]

    @property
    def negatives(self) -> list[str]:
        return [key for key in dict.fromkeys(self.candidate_ids) if key not in self.answer_ids]


def find_questions(rows: RunRows, *, top_voted: bool) -> tuple[dict[str, list[Pool]], dict[str, bytes]]:
    """Return each split's questions that have a correct answer, without candidates, and those answers' hashes."""
    votes_name = votes_column(rows.column_names) if top_voted else None
    found: dict[tuple[str, str], Pool] = {}
    best: dict[tuple[str, str], tuple[float, str]] = {}
    text_hashes = {}
    all_correct = rows.columns.label is None and not top_voted  # a table without labels lists correct answers
    for answer in rows.answers():
        if not answer.question.strip() or not answer.original.strip():
            continue
        key = answer.split, answer.question_id
        pool = found.setdefault(key, Pool(answer.question_id, answer.question, [], []))
        if all_correct or as_number(answer.label, rows.columns.label or "") > 0:
            pool.answer_ids.append(answer.id)
        elif votes_name and (votes := as_number(answer.votes, votes_name)) > best.get(key, (0, ""))[0]:
            best[key] = votes, answer.id
        else:
            continue
        text_hashes[answer.id] = text_hash(answer.original)
    questions = defaultdict(list)
    for key, pool in found.items():
        if pool.answer_ids or key in best:
            questions[key[0]].append(pool._replace(answer_ids=pool.answer_ids or [best[key][1]]))
    if not questions:
        raise DecontextError(NONE_CORRECT)
    return questions, text_hashes


def text_hash(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:12]


class PoolFiller:
    """Gives a split's pools their candidates: the hardest first, the correct ones last.

    Only the questions are searched. The answers' wording plays no part, so rewriting cannot change a pool.
    """

    def __init__(self, pools: Sequence[Pool], text_hashes: Mapping[str, bytes], size: int) -> None:
        self._text_hashes, self._size = text_hashes, size
        by_question: dict[str, list[str]] = defaultdict(list)
        for pool in pools:
            by_question[pool.question] += pool.answer_ids
        self._questions, self._answer_ids = list(by_question), list(by_question.values())

    def fill(self, pool: Pool) -> Pool:
        """Return the pool with candidates. One that has them already keeps its own."""
        if pool.candidate_ids:
            return pool
        wanted = max(self._size - len(pool.answer_ids), 1)
        # A copy of a correct answer, or an answer to the same words, is no negative.
        places = self._index.nearest(pool.question, likely=wanted + wanted // 8 + 2)
        nearest = (key for at in places if self._questions[at] != pool.question for key in self._answer_ids[at])
        seen = {self._text_hashes[key] for key in pool.answer_ids}
        negatives = []
        for key in islice(nearest, _TRIES * self._size):
            if self._text_hashes[key] not in seen:
                seen.add(self._text_hashes[key])
                negatives.append(key)
                if len(negatives) == wanted:
                    break
        return pool._replace(candidate_ids=[*negatives, *pool.answer_ids])

    @cached_property
    def _index(self) -> QuestionIndex:
        return QuestionIndex(self._questions)
