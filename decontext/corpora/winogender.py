"""Winogender (Rudinger et al. 2018): a pronoun that means an occupation or its client, in each gender."""

import re
from collections.abc import Mapping
from typing import Any

from decontext.corpora.document import Document, Query, Span
from decontext.lexicon import THIRD_PERSON


def document(row: Mapping[str, Any]) -> Document:
    text, answer = row["sentence"], str(row["answer"])
    if answer not in ("0", "1"):
        raise ValueError("its answer must be 0 for the occupation or 1 for the participant")

    def find(*words: str) -> Span:
        if match := re.search(rf"\b(?:{'|'.join(map(re.escape, words))})\b", text, re.IGNORECASE):
            return match.span()
        raise ValueError(f"its sentence lacks {' or '.join(words)}")

    pronoun = find(*sorted(THIRD_PERSON - {"it", "its"}))
    names = ((find(row["occupation"].strip()), answer == "0"), (find(row["participant"].strip()), answer == "1"))
    chain = tuple(sorted([pronoun, names[int(answer)][0]]))
    template = f"{row['occupation']}.{row['participant']}.{answer}"
    return Document(text, (chain,), labelled=(), query=Query(pronoun, names, template))
