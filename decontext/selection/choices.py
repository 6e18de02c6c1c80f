"""The choices and defaults of `export` and `evaluate`. The commands show them, so nothing slow is imported here."""

from dataclasses import dataclass
from enum import StrEnum

BUDGET_WORDS = 150  # of search results. Without a budget, longer chunks would win on rank alone.


class Layout(StrEnum):
    """A form in which `export` writes a run."""

    PAIRS = "pairs"
    TRIPLETS = "triplets"
    LABELLED_PAIRS = "labelled-pairs"
    RERANKING = "reranking"
    SENTENCES = "sentences"
    BEIR = "beir"


class SelectorName(StrEnum):
    """A model that ranks a question's candidate answers."""

    SENTENCE_BERT = "sentence-bert"
    BEST_SENTENCE = "best-sentence"
    BM25 = "bm25"
    CNN = "cnn"
    ATTENTIVE_LSTM = "attentive-lstm"
    COALA = "coala"


@dataclass(frozen=True)
class PoolOptions:
    """The size of a pool, and whether votes may decide which answer is correct."""

    size: int = 100
    top_voted: bool = False
