"""A finished run as answer selection sees it: pools, and each answer before and after rewriting."""

import logging
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from decontext.errors import DecontextError
from decontext.selection.choices import PoolOptions
from decontext.selection.pools import Pool, PoolFiller, find_questions, text_hash
from decontext.selection.run_rows import RunRows
from decontext.support.disk_map import DiskMap

_log = logging.getLogger(__name__)


class Corpus(RunRows):
    """A finished run with its pools. `options` make pools where it has none, or where its own have no candidates."""

    def __init__(self, folder: Path, options: PoolOptions) -> None:
        super().__init__(folder)
        self.options = options
        self._fillers: dict[str, PoolFiller] = {}
        self.has_questions = bool(self.manifest.pool_files or self.columns.question)

    @property
    def questions(self) -> dict[str, list[Pool]]:
        """The pools of each split, without their candidates, which would not fit in memory."""
        return self._questions[0]

    def pools(self, split: str, every: int = 1) -> Iterator[Pool]:
        """Yield the split's pools with their candidates, or only one in `every` of them."""
        questions, text_hashes = self._questions
        pools = questions.get(split, [])
        if split not in self._fillers:
            self._fillers[split] = PoolFiller(pools, text_hashes, self.options.size)
        stored = (pool for _, pool in self._stored_pools(text_hashes, split) if pool.answer_ids)
        return map(self._fillers[split].fill, islice(stored if self.manifest.pool_files else pools, 0, None, every))

    def warn_if_questions_leak(self) -> None:
        """Warn if the answers were rewritten under the questions that they are to be ranked for."""
        if self.manifest.settings.context == "title" and self.columns.question and not self.has_input_pools:
            _log.warning(
                "The answers in %s were rewritten under their own questions, so a pasted phrase can give the question "
                "away and make selection look easier than it is. To train or measure, use a run with --context none.",
                self.folder,
            )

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
        for split, pool in self._stored_pools(text_hashes):
            if pool.answer_ids:
                questions[split].append(pool._replace(candidate_ids=[]))
            else:
                dropped += 1
        if dropped:
            _log.warning("%s questions have no correct answer in the corpus, and are left out.", f"{dropped:,}")
        return questions, text_hashes

    def _stored_pools(self, known: Container[str], split: str | None = None) -> Iterator[tuple[str, Pool]]:
        """Yield the stored pools of one split or of all, less the answers that an input's own pools name in vain."""
        for its_split, row in self.records("pools", split=split):
            correct, candidates = (
                [key for key in row[ids] if key in known] for ids in ("answer_ids", "candidate_ids")
            )
            yield its_split, Pool(row["question_id"], row["question"], correct, candidates)
