"""Everything that touches spaCy: a pipeline in the `en_core_web` label scheme, run over our own words."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Lock

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from decontext.errors import DecontextError
from decontext.support.files import sha256
from decontext.support.locations import BUNDLED
from decontext.syntax.tree import Node, Parse
from decontext.words import Words, split_words

BUNDLED_PARSER = BUNDLED / "parser" / "pipeline"
_UNUSED = ["attribute_ruler", "lemmatizer", "senter"]
_PART_WORDS = 1000  # parsed at once, which bounds memory
_BATCH_PARTS = 16
_PLAIN = str.maketrans("’‘“”", "''\"\"")
# Leaving a memory zone frees words that another thread's documents may still point at.
_in_zone = Lock()


class Parser:
    """Tags, dependencies and named entities."""

    def __init__(self, name: str | None = None) -> None:
        """`name` is an installed spaCy pipeline or its folder. By default, the bundled one."""
        try:
            self.pipeline = spacy.load(BUNDLED_PARSER if name is None else name, exclude=_UNUSED)
        except (OSError, ValueError, ImportError, AttributeError) as error:
            raise DecontextError(
                f"Cannot load the spaCy pipeline {name or BUNDLED_PARSER}: {str(error).strip().splitlines()[0]}\n"
                "Install it, such as with `python -m spacy download en_core_web_sm`, or leave out --spacy-model."
            ) from error
        labels = self.pipeline.pipe_labels
        if not ({"pobj", "dobj"} <= set(labels.get("parser", ())) and "PRP" in labels.get("tagger", ())):
            raise DecontextError(
                f"{name} does not tag and parse with the labels of en_core_web_sm. Name one that does."
            )

    def content_hash(self) -> str:
        files = sorted(path for path in Path(self.pipeline.path or "").glob("*/model") if path.is_file())
        return hashlib.sha256("".join(map(sha256, files)).encode()).hexdigest()

    def parse(self, texts: Sequence[str], words: Sequence[Words] | None = None) -> list[Parse]:
        """`words` names the stretch of each text to parse, by default all of it."""
        words = words or [split_words(text) for text in texts]
        parses = [Parse(text, []) for text in texts]
        # Without a zone, the vocabulary would keep every word that it has ever seen.
        with _in_zone, self.pipeline.memory_zone():
            parts = (
                (part, number)
                for number, text in enumerate(texts)
                for part in blank_docs(self.pipeline, text, words[number])
            )
            for doc, number in self.pipeline.pipe(parts, as_tuples=True, batch_size=_BATCH_PARTS):
                _append(parses[number].nodes, doc, words[number])
        return parses


def blank_docs(pipeline: Language, text: str, words: Words) -> Iterator[Doc]:
    """Our words and sentences as spaCy documents, cut between sentences where that is possible."""
    first = 0
    while first < len(words):
        end = min(first + _PART_WORDS, len(words))
        if end < len(words):
            end = next((index for index in range(end, first, -1) if words.sentence_starts[index]), end)
        spans = zip(words.starts[first:end], words.ends[first:end], strict=True)
        # spaCy stores UTF-8, which has no lone surrogates.
        forms = [text[a:b].translate(_PLAIN).encode(errors="replace").decode() for a, b in spans]
        spaces = [text[stop : stop + 1].isspace() for stop in words.ends[first:end]]
        yield Doc(pipeline.vocab, forms, spaces, sent_starts=[True, *words.sentence_starts[first + 1 : end]])
        first = end


def _append(nodes: list[Node], doc: Doc, words: Words) -> None:
    offset = len(nodes)
    sentence = nodes[-1].sentence if nodes else -1
    for index, token in enumerate(doc, offset):
        sentence += words.sentence_starts[index]
        entity = (token.ent_type_, token.ent_iob_ == "B")
        span = (words.starts[index], words.ends[index])
        nodes.append(Node(index, *span, token.text, token.lower_, token.tag_, token.dep_, *entity, sentence))
    for node, token in zip(nodes[offset:], doc, strict=True):
        if token.head.i != token.i:
            node.parent = nodes[offset + token.head.i]
            node.parent.children.append(node)
