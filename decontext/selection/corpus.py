"""A finished run as answer selection sees it: pools, and each answer before and after rewriting."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from decontext.dataset.folder import finished_manifest
from decontext.errors import DecontextError
from decontext.selection.choices import PoolOptions
from decontext.selection.pools import Pool, fill_pools, find_questions, text_hash
from decontext.selection.run_rows import Rows
from decontext.support.disk_map import DiskMap

_log = logging.getLogger(__name__)


class Corpus:
    """The run's own pools are used. `options` only serve where it has none, or theirs have no candidates."""

    def __init__(self, folder: Path, options: PoolOptions) -> None:
        self.folder, self.options = folder, options
        self.manifest = finished_manifest(folder)
        if self.manifest.export:
            raise DecontextError(f"{folder} is an export. Name the folder that `decontext run` wrote.")
        self.rows = Rows(folder, self.manifest)

    @property
    def has_questions(self) -> bool:
        return self._has_pools or self.rows.columns.question is not None

    @property
    def questions(self) -> dict[str, list[Pool]]:
        """By split. Their candidates may be missing yet."""
        return self._questions[0]

    def pools(self, split: str) -> Iterator[Pool]:
        return fill_pools(self.questions.get(split, []), self._questions[1], self.options.size)

    def text(self, answer_id: str, *, rewritten: bool) -> str:
        return self._texts.values(answer_id)[rewritten]

    @property
    def _has_pools(self) -> bool:
        return bool(self.manifest.pool_files)

    @cached_property
    def _texts(self) -> DiskMap[str]:
        texts = DiskMap[str]()
        for answer in self.rows.answers():
            texts.add(answer.id, answer.original)
            texts.add(answer.id, answer.rewritten)
        return texts

    @cached_property
    def _questions(self) -> tuple[dict[str, list[Pool]], dict[str, bytes]]:
        if not self.has_questions:
            raise DecontextError(f"The run in {self.folder} has no questions. Repeat it with --question-column.")
        if not self._has_pools:
            return find_questions(self.rows, top_voted=self.options.top_voted)
        text_hashes = {answer.id: text_hash(answer.original) for answer in self.rows.answers()}
        questions, dropped = defaultdict(list), 0
        for split, row in self.rows.records("pools"):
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
