"""Training layouts. sentence-transformers trains on every column that is not a label, so none of these has ids."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from decontext.selection.choices import Layout
from decontext.selection.corpus import Corpus
from decontext.selection.pools import Pool
from decontext.selection.run_rows import Answer, Records
from decontext.selection.sentences import aligned_sentences


@dataclass(frozen=True)
class ExportSource:
    """A run, with the options that decide which of its texts the layouts hold."""

    corpus: Corpus
    rewritten: bool
    negatives: int  # per question, in triplets and labelled pairs
    every: int = 1  # take only one in so many questions or answers, for an estimate

    def texts(self, ids: list[str]) -> list[str]:
        return [self.corpus.text(key, rewritten=self.rewritten) for key in ids]

    def answers(self) -> Iterator[Answer]:
        return islice(self.corpus.answers(), 0, None, self.every)

    def pools(self) -> Iterator[tuple[str, Pool]]:
        return ((split, pool) for split in self.corpus.questions for pool in self.corpus.pools(split, self.every))


def _pairs(source: ExportSource) -> Records:
    for split, pools in source.corpus.questions.items():
        for pool in pools[:: source.every]:
            yield from ((split, (pool.question, text)) for text in source.texts(pool.answer_ids))


def _triplets(source: ExportSource) -> Records:
    for split, pool in source.pools():
        positives, negatives = source.texts(pool.answer_ids), source.texts(pool.negatives[: source.negatives])
        yield from ((split, (pool.question, right, wrong)) for right in positives for wrong in negatives)


def _labelled_pairs(source: ExportSource) -> Records:
    for split, pool in source.pools():
        for label, ids in ((1, pool.answer_ids), (0, pool.negatives[: source.negatives])):
            yield from ((split, (pool.question, text, label)) for text in source.texts(ids))


def _reranking(source: ExportSource) -> Records:
    for split, pool in source.pools():
        if negatives := pool.negatives:
            yield split, (pool.question, source.texts(pool.answer_ids), source.texts(negatives))


def _sentences(source: ExportSource) -> Records:
    for answer in source.answers():
        spans = aligned_sentences(answer.original, answer.edits if source.rewritten else (), answer.markup)
        ids = (answer.id, answer.question_id or None)
        credit = (answer.question or None, answer.url or None, answer.licence or None)
        for number, (start, end, text) in enumerate(spans):
            yield answer.split, (*ids, number, text, answer.original[start:end], start, end, *credit)


_TEXT, _TEXTS, _NUMBER = pa.string(), pa.list_(pa.string()), pa.int64()
LAYOUTS: dict[Layout, tuple[Callable[[ExportSource], Records], pa.Schema]] = {
    Layout.PAIRS: (_pairs, pa.schema({"anchor": _TEXT, "positive": _TEXT})),
    Layout.TRIPLETS: (_triplets, pa.schema({"anchor": _TEXT, "positive": _TEXT, "negative": _TEXT})),
    Layout.LABELLED_PAIRS: (_labelled_pairs, pa.schema({"question": _TEXT, "answer": _TEXT, "label": _NUMBER})),
    Layout.RERANKING: (_reranking, pa.schema({"query": _TEXT, "positive": _TEXTS, "negative": _TEXTS})),
    Layout.SENTENCES: (
        _sentences,
        pa.schema(
            {"answer_id": _TEXT, "question_id": _TEXT, "index": _NUMBER}
            | {"sentence": _TEXT, "sentence_original": _TEXT, "start": _NUMBER, "end": _NUMBER}
            | {"question": _TEXT, "url": _TEXT, "license": _TEXT}
        ),
    ),
}
