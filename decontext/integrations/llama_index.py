"""A LlamaIndex node parser. It needs the extra `llama-index`."""

from collections.abc import Sequence
from typing import Any

from llama_index.core.node_parser import NodeParser
from llama_index.core.node_parser.node_utils import build_nodes_from_splits
from llama_index.core.schema import BaseNode, Document, MetadataMode, TextNode
from pydantic import Field

from decontext.api import CHUNK_WORDS
from decontext.integrations.shared import TITLE, chunk_documents, chunk_metadata


class StandAloneNodeParser(NodeParser):
    """Splits documents into nodes that stand alone. Each is embedded, and shown to a model, under its title.

    `title_key` names the title among a document's metadata. The rest are `NodeParser`'s or `Decontextualizer`'s.
    """

    chunk_words: int = CHUNK_WORDS
    title_key: str = "title"
    options: dict[str, Any] = Field(default_factory=dict)  # a field, so that a pipeline's cache sees them change

    def __init__(self, chunk_words: int = CHUNK_WORDS, **arguments: Any) -> None:
        options = {name: arguments.pop(name) for name in list(arguments) if name not in type(self).model_fields}
        arguments |= {"chunk_words": chunk_words, "options": arguments.get("options", {}) | options}
        super().__init__(**arguments)
        chunk_documents([], [], self.chunk_words, self.options)  # a bad option is reported now

    @classmethod
    def class_name(cls) -> str:
        return "StandAloneNodeParser"

    def _parse_nodes(self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any) -> list[BaseNode]:
        texts = [node.get_content(metadata_mode=MetadataMode.NONE) for node in nodes]
        titles = [node.metadata.get(self.title_key) for node in nodes]
        parsed: list[BaseNode] = []
        for parent, chunks in zip(nodes, chunk_documents(texts, titles, self.chunk_words, self.options), strict=True):
            shift = getattr(parent, "start_char_idx", None) or 0  # where another parser has cut it from a document
            children = build_nodes_from_splits([chunk.text for chunk in chunks], parent, id_func=self.id_func)
            for child, chunk in zip(children, chunks, strict=True):
                child.start_char_idx, child.end_char_idx = shift + chunk.start, shift + chunk.end
                child.metadata = chunk_metadata(chunk, shift)
                # The chunk's title begins with the document's, and the rest is for programs.
                hidden = [self.title_key, *(key for key in child.metadata if key != TITLE or not chunk.title)]
                child.excluded_embed_metadata_keys = [*parent.excluded_embed_metadata_keys, *hidden]
                child.excluded_llm_metadata_keys = [*parent.excluded_llm_metadata_keys, *hidden]
            parsed += children
        return parsed

    def _postprocess_parsed_nodes(self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]) -> list[BaseNode]:
        """Keep the offsets, which LlamaIndex would replace with the first place where it finds a node's text."""
        offsets = [(node, node.start_char_idx, node.end_char_idx) for node in nodes if isinstance(node, TextNode)]
        nodes = super()._postprocess_parsed_nodes(nodes, parent_doc_map)
        for node, start, end in offsets:
            node.start_char_idx, node.end_char_idx = start, end
        return nodes
