"""A LangChain text splitter. It needs the extra `langchain`."""

from copy import deepcopy
from typing import Any

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

from decontext.api import CHUNK_WORDS
from decontext.chunking.chunk import Chunk
from decontext.integrations.shared import chunk_documents, chunk_metadata


class StandAloneSplitter(TextSplitter):
    """Splits documents into chunks that stand alone, each with its title in front of its text.

    `title_key` names the title among a document's metadata. Other arguments are `Decontextualizer`'s.
    """

    def __init__(self, chunk_words: int = CHUNK_WORDS, *, title_key: str = "title", **options: Any) -> None:
        super().__init__()
        self._chunk_words, self._title_key, self._options = chunk_words, title_key, options
        chunk_documents([], [], chunk_words, options)  # a bad option is reported now

    def split_text(self, text: str) -> list[str]:
        return [document.page_content for document in self.create_documents([text])]

    def create_documents(self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None) -> list[Document]:
        """Return the chunks of all the texts. Each keeps its text's metadata, and gains its offsets in that text."""
        metadatas = metadatas or [{} for _ in texts]
        titles = [metadata.get(self._title_key) for metadata in metadatas]
        chunked = chunk_documents(texts, titles, self._chunk_words, self._options)
        return [
            _document(chunk, metadata) for chunks, metadata in zip(chunked, metadatas, strict=True) for chunk in chunks
        ]


def _document(chunk: Chunk, metadata: dict[Any, Any]) -> Document:
    # LangChain embeds the content alone, so the title must be in it.
    content = f"{chunk.title}\n\n{chunk.text}" if chunk.title else chunk.text
    offsets = {"start_index": chunk.start, "end_index": chunk.end}
    return Document(page_content=content, metadata=deepcopy(metadata) | offsets | chunk_metadata(chunk))
