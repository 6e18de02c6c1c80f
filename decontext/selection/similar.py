"""Finding the questions most like a given one, without comparing it with every other."""

from collections.abc import Iterator, Sequence

from tantivy import Document, Filter, Index, Occur, Query, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

_FIELD = "text"
_QUERY_WORDS = 32  # a longer question is searched by its rarest words
# The most that the writer takes. Within it the index is one segment, whose ids are the questions' places.
_INDEXING_BYTES = 4_000_000_000


class QuestionIndex:
    """A BM25 index in tantivy, which skips the blocks of an index that cannot hold one of the best matches."""

    def __init__(self, questions: Sequence[str]) -> None:
        from bm25s.stopwords import STOPWORDS_EN_PLUS  # slow to import, and most runs make no pools

        # "How", "what" and the like say nothing of a question's topic, and searching for them takes most of the time.
        analyzer = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase())
        self._analyzer = analyzer.filter(Filter.custom_stopword(list(STOPWORDS_EN_PLUS))).build()
        self._schema = SchemaBuilder().add_text_field(_FIELD, tokenizer_name="words", index_option="freq").build()
        index = Index(self._schema)
        index.register_tokenizer("words", self._analyzer)
        with index.writer(_INDEXING_BYTES, num_threads=1) as writer:
            for question in questions:
                writer.add_document(Document(**{_FIELD: question}))
        index.reload()
        self._searcher = index.searcher()
        assert self._searcher.num_segments <= 1

    def nearest(self, question: str, likely: int) -> Iterator[int]:
        """Yield the place of every question: the best match first, equal matches in order, and then all the others.

        The search goes deeper only for a caller that takes more than `likely` of them.
        """
        query, limit = self._query(question), likely
        given: set[int] = set()
        while True:
            places = [address.doc for _, address in self._searcher.search(query, limit, count=False).hits]
            yield from (place for place in places if place not in given)
            given.update(places)
            if len(places) < limit:
                break
            limit *= 4
        yield from (place for place in range(self._searcher.num_docs) if place not in given)

    def _query(self, question: str) -> Query:
        words = list(dict.fromkeys(self._analyzer.analyze(question)))
        if len(words) > _QUERY_WORDS:
            counts = {word: self._searcher.doc_freq(_FIELD, word) for word in words}
            # A word that only this question has would match no other.
            words = sorted((word for word in words if counts[word] > 1), key=counts.__getitem__)[:_QUERY_WORDS]
        terms = [Query.term_query(self._schema, _FIELD, word, index_option="freq") for word in words]
        return Query.boolean_query([(Occur.Should, term) for term in terms])
