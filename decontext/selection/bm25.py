"""BM25 over a fixed list of texts."""

from collections.abc import Sequence

import numpy as np


class Bm25:
    """Scores every one of a list of texts against a query."""

    def __init__(self, texts: Sequence[str]) -> None:
        import bm25s  # slow to import, and most runs make no pools

        terms, self._count = _terms(texts), len(texts)
        self._index = bm25s.BM25() if any(terms) else None  # the library cannot index a corpus without words
        if self._index is not None:
            self._index.index(terms, show_progress=False)

    def scores(self, query: str) -> np.ndarray:
        """Return a score for each text."""
        known = self._index.get_tokens_ids(_terms([query])[0]) if self._index is not None else []
        return self._index.get_scores(known) if self._index is not None and known else np.zeros(self._count)


def _terms(texts: Sequence[str]) -> list[list[str]]:
    import bm25s

    return bm25s.tokenize(list(texts), stopwords="english", return_ids=False, show_progress=False)
