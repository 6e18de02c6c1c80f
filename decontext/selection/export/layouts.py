"""Training layouts. sentence-transformers trains on every column that is not a label, so none of these has ids."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from decontext.selection.corpus import Corpus
from decontext.selection.pools import Pool
from decontext.selection.sentences import aligned_sentences

Records = Iterator[tuple[str, tuple[Any, ...]]]  # a split, and a row in the schema's order


@dataclass(frozen=True)
class Feed:
    corpus: Corpus
    rewritten: bool
    negatives: int  # per question, in triplets and labelled pairs

    def texts(self, ids: list[str]) -> list[str]:
        return [self.corpus.text(key, rewritten=self.rewritten) for key in ids]

    def pools(self) -> Iterator[tuple[str, Pool]]:
        return ((split, pool) for split in self.corpus.questions for pool in self.corpus.pools(split))


def _pairs(feed: Feed) -> Records:
    for split, pools in feed.corpus.questions.items():
        yield from ((split, (pool.question, text)) for pool in pools for text in feed.texts(pool.answer_ids))


def _triplets(feed: Feed) -> Records:
    for split, pool in feed.pools():
        positives, negatives = feed.texts(pool.answer_ids), feed.texts(pool.negatives[: feed.negatives])
        yield from ((split, (pool.question, right, wrong)) for right in positives for wrong in negatives)


def _labelled_pairs(feed: Feed) -> Records:
    for split, pool in feed.pools():
        for label, ids in ((1, pool.answer_ids), (0, pool.negatives[: feed.negatives])):
            yield from ((split, (pool.question, text, label)) for text in feed.texts(ids))


def _reranking(feed: Feed) -> Records:
    for split, pool in feed.pools():
        if negatives := pool.negatives:
            yield split, (pool.question, feed.texts(pool.answer_ids), feed.texts(negatives))


def _sentences(feed: Feed) -> Records:
    for answer in feed.corpus.rows.answers():
        spans = aligned_sentences(answer.original, answer.edits if feed.rewritten else ())
        for number, (start, end, text) in enumerate(spans):
            ids = (answer.id, answer.question_id or None)
            yield answer.split, (*ids, number, text, answer.original[start:end], start, end)


_TEXT, _TEXTS, _NUMBER = pa.string(), pa.list_(pa.string()), pa.int64()
LAYOUTS: dict[str, tuple[Callable[[Feed], Records], pa.Schema]] = {
    "pairs": (_pairs, pa.schema({"anchor": _TEXT, "positive": _TEXT})),
    "triplets": (_triplets, pa.schema({"anchor": _TEXT, "positive": _TEXT, "negative": _TEXT})),
    "labelled-pairs": (_labelled_pairs, pa.schema({"question": _TEXT, "answer": _TEXT, "label": _NUMBER})),
    "reranking": (_reranking, pa.schema({"query": _TEXT, "positive": _TEXTS, "negative": _TEXTS})),
    "sentences": (
        _sentences,
        pa.schema(
            {"answer_id": _TEXT, "question_id": _TEXT, "index": _NUMBER}
            | {"sentence": _TEXT, "sentence_original": _TEXT, "start": _NUMBER, "end": _NUMBER}
        ),
    ),
}
