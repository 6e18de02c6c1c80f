"""A document from words on which mentions open and close, as in the CoNLL formats."""

from collections import defaultdict

from decontext.corpora.document import Document, Span


class DocumentBuilder:
    """Collects words and bracketed mentions, line by line, into a document."""

    def __init__(self, genre: str = "") -> None:
        self.genre, self.length = genre, 0
        self.word: Span = (0, 0)  # the latest
        self._parts: list[str] = []
        self._tags: list[tuple[Span, str]] = []
        self._open: dict[str, list[int]] = defaultdict(list)
        self._entities: dict[Span, str] = {}

    def write(self, gap: str, text: str) -> Span:
        """Add text after a gap, which is dropped at the document's start."""
        gap = gap if self.length else ""
        self._parts += [gap, text]
        self.length += len(gap) + len(text)
        return self.length - len(text), self.length

    def add_word(self, span: Span, tag: str) -> None:
        self.word = span
        if tag not in ("_", "-", "XX"):
            self._tags.append((span, tag))

    def open(self, entity: str, start: int) -> None:
        self._open[entity].append(start)

    def close(self, entity: str, *, keep: bool = True) -> None:
        """End the entity's innermost mention with the latest word. A span goes to the first entity to claim it."""
        if not self._open[entity]:
            raise ValueError(f"a mention of {entity} closes but never opened")
        start = self._open[entity].pop()
        if keep and start < self.word[1]:
            self._entities.setdefault((start, self.word[1]), entity)

    def build(self) -> Document:
        if unclosed := [entity for entity, starts in self._open.items() if starts]:
            raise ValueError(f"the document ends inside a mention of {unclosed[0]}")
        chains: dict[str, list[Span]] = defaultdict(list)
        for span in sorted(self._entities):
            chains[self._entities[span]].append(span)
        return Document("".join(self._parts), tuple(map(tuple, chains.values())), self.genre, tags=tuple(self._tags))
