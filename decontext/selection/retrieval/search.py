"""Searching passages, and seeing whether a reader with a budget of words reaches the answer."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from decontext.selection.bm25 import Bm25
from decontext.selection.retrieval.documents import Question, QuestionedDocument
from decontext.selection.retrieval.passages import Passage
from decontext.selection.selectors.untrained import Embedder, cosines

Hit = tuple[QuestionedDocument, Passage]


def answers_found(
    documents: Sequence[QuestionedDocument],
    passages: Iterable[Iterable[Passage]],
    embedder: Embedder | None,
    budget: int,
) -> np.ndarray:
    """Return 1 or 0 for each question, in order. `passages` has those of each document. No `embedder` means BM25.

    An answer is found if the middle character of one of its spans is within the first `budget` words of the results.
    """
    hits = [(document, passage) for document, own in zip(documents, passages, strict=True) for passage in own]
    asked = [(document, question) for document in documents for question in document.questions]
    texts = [f"{passage.title}\n\n{passage.indexed}".strip() for _, passage in hits]
    all_scores = _scores(texts, [question.question for _, question in asked], embedder)
    found = []
    for (document, question), scores in zip(asked, all_scores, strict=True):
        ranked = (hits[place] for place in np.argsort(-scores, kind="stable"))
        found.append(_reaches(ranked, document, question, budget))
    return np.array(found, dtype=float)


def _scores(texts: list[str], questions: list[str], embedder: Embedder | None) -> Iterator[np.ndarray]:
    if embedder is None or not texts:
        return map(Bm25(texts).scores, questions)
    vectors = embedder.embed(texts)
    return (cosines(vectors, question) for question in embedder.embed(questions))


def _reaches(ranked: Iterable[Hit], document: QuestionedDocument, question: Question, budget: int) -> bool:
    for its_document, passage in ranked:
        if its_document is document:
            needed = (passage.words_up_to((start + end) // 2, document.text) for start, end in question.spans)
            if any(words is not None and words <= budget for words in needed):
                return True
        budget -= passage.words
        if budget <= 0:
            break
    return False
