"""Which of a corpus's documents a recipe trains on."""

import math
import random
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from decontext.corpora.document import Document
from decontext.corpora.editing import under_title
from decontext.lexicon import THIRD_PERSON
from decontext.training.genders import swap_genders
from decontext.training.recipe import CorpusSettings


def choose_documents(documents: Sequence[Document], corpus: CorpusSettings) -> list[Document]:
    """Apply the recipe's filters, titles and gender swaps."""
    ignored: dict[str, Any] = dict.fromkeys(corpus.ignore)
    ignored |= {"event_chains": None} if "triggers" in ignored else {}
    allowed = [
        replace(document, unlabelled=document.unlabelled.union(corpus.unlabelled), **ignored)
        for document in documents
        if document.genre not in corpus.skip_genres
    ]
    allowed.sort(key=lambda document: pronoun_density(document.text), reverse=True)
    generator, chosen = random.Random(corpus.name), []
    for document in allowed[: math.ceil(corpus.densest * len(allowed))]:
        document = under_title(document) if generator.random() < corpus.titled else document
        chosen.append(swap_genders(document, generator) if generator.random() < corpus.swapped else document)
    return chosen


def pronoun_density(text: str) -> float:
    """It counts pronouns whether they are linked or not, so choosing by it does not skew the labels."""
    words = re.findall(r"\w+", text.lower())
    return sum(word in THIRD_PERSON for word in words) / max(len(words), 1)
