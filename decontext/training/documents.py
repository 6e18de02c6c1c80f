"""Which of a corpus's documents a recipe trains on."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from decontext.corpora.document import Document
from decontext.lexicon import THIRD_PERSON
from decontext.training.recipe import CorpusSettings


def choose_documents(documents: Sequence[Document], corpus: CorpusSettings) -> list[Document]:
    """Apply the recipe's filters."""
    ignored: dict[str, Any] = dict.fromkeys(corpus.ignore)
    ignored |= {"event_chains": None} if "triggers" in ignored else {}
    allowed = [
        replace(document, unlabelled=document.unlabelled.union(corpus.unlabelled), **ignored)
        for document in documents
        if document.genre not in corpus.skip_genres
    ]
    allowed.sort(key=lambda document: pronoun_density(document.text), reverse=True)
    return allowed[: math.ceil(corpus.densest * len(allowed))]


def pronoun_density(text: str) -> float:
    """It counts pronouns whether they are linked or not, so choosing by it does not skew the labels."""
    words = re.findall(r"\w+", text.lower())
    return sum(word in THIRD_PERSON for word in words) / max(len(words), 1)
