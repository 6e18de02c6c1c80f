"""A finished run as answer selection sees it: pools, and each answer before and after rewriting."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from decontext.errors import DecontextError
from decontext.selection.choices import PoolOptions
from decontext.selection.pools import Pool, fill_pools, find_questions, text_hash
from decontext.selection.run_rows import RunRows
from decontext.support.disk_map import DiskMap

_log = logging.getLogger(__name__)


class Corpus(RunRows):
    """A finished run with its pools. `options` make pools where it has none, or where its own have no candidates."""

    def __init__(self, folder: Path, options: PoolOptions) -> None:
        super().__init__(folder)
        self.options = options
        self.has_questions = bool(self.manifest.pool_files or self.columns.question)

    @property
    def questions(self) -> dict[str, list[Pool]]:
        """The pools of each split, which may still lack their candidates."""
        return self._questions[0]

    def pools(self, split: str) -> Iterator[Pool]:
        """Yield the split's pools with their candidates."""
        return fill_pools(self.questions.get(split, []), self._questions[1], self.options.size)

    def text(self, answer_id: str, *, rewritten: bool) -> str:
        before, after = self._texts.values(answer_id)
        return after if rewritten else before

    @cached_property
    def _texts(self) -> DiskMap[str]:
        texts = DiskMap[str]()
        for answer in self.answers():
            texts.add(answer.id, answer.original)
            texts.add(answer.id, answer.rewritten)
        return texts

    @cached_property
    def _questions(self) -> tuple[dict[str, list[Pool]], dict[str, bytes]]:
        if not self.has_questions:
            raise DecontextError(f"The run in {self.folder} has no questions. Repeat it with --question-column.")
        if not self.manifest.pool_files:
            return find_questions(self, top_voted=self.options.top_voted)
        text_hashes = {answer.id: text_hash(answer.original) for answer in self.answers()}
        questions, dropped = defaultdict(list), 0
        for split, row in self.records("pools"):
            # An input's own pools may name answers that it lacks.
            correct, candidates = (
                [key for key in row[ids] if key in text_hashes] for ids in ("answer_ids", "candidate_ids")
            )
            if correct:
                questions[split].append(Pool(row["question_id"], row["question"], correct, candidates))
            else:
                dropped += 1
        if dropped:
            _log.warning("%s questions have no correct answer in the corpus, and are left out.", f"{dropped:,}")
        return questions, text_hashes
