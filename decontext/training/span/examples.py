"""Labelled documents to windows with labels by word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from decontext.corpora.document import Document
from decontext.networks.inputs.windows import Ints, Window, cut_windows, split_pieces
from decontext.networks.span_ranking.model import WindowModel
from decontext.networks.span_ranking.tagger import TAGS
from decontext.training.recipe import CorpusSettings
from decontext.training.span.needs import WindowNeeds, window_needs

NO_TAG = -100
_TAG_INDEX = {tag: index for index, tag in enumerate(TAGS)}


@dataclass(frozen=True)
class Example:
    """One window. Word indices count from its first word."""

    window: Window
    mentions: list[tuple[int, int, int]]  # first word, last word, chain number from 1
    tags: Ints  # [W]
    labelled: NDArray[np.bool_]  # [W] whether the corpus labels coreference here
    barred_words: NDArray[np.bool_]  # [W] words that the corpus would not label as mentions, even if they were
    verbs_unlabelled: bool
    needs: WindowNeeds | None

    @property
    def size(self) -> int:
        return self.window.size


@dataclass(frozen=True)
class Labels:
    """A batch's labels, as tensors."""

    chains: Tensor  # [B, W, M] chain number, or 0
    barred: Tensor  # [B, W, M] spans on which the labels are silent
    outside: Tensor  # [B, W] words beyond the labelled stretches
    verbs_unlabelled: Tensor  # [B]
    tags: Tensor  # [B, W]
    has_chains: bool


def make_examples(document: Document, corpus: CorpusSettings, model: WindowModel[Any]) -> Iterator[Example]:
    text = split_pieces(document.text, model.tokenizer)
    spans = list(zip(text.words.starts, text.words.ends, strict=True))
    words_of = text.words.locate
    gold_tags = dict(document.tags)
    tags = np.array([_TAG_INDEX.get(gold_tags.get(span, ""), NO_TAG) for span in spans], dtype=np.int64)
    barred = np.array([document.is_silent_on(span) for span in spans], dtype=bool)
    labelled = np.full(len(spans), document.chains is not None and document.labelled is None)
    for first, last in map(words_of, document.labelled or ()):
        labelled[first : last + 1] = True
    mentions = [(*words_of(span), number) for number, chain in enumerate(document.chains or (), 1) for span in chain]

    for window in cut_windows(text, corpus.window_pieces or model.settings.window_pieces, overlap=0):
        low, words = window.first, slice(window.first, window.end)
        inside = [
            (first - low, last - low, chain) for first, last, chain in mentions if low <= first <= last < window.end
        ]
        if labelled[words].any() or (tags[words] != NO_TAG).any():
            yield Example(
                window=window,
                mentions=inside,
                tags=tags[words],
                labelled=labelled[words],
                barred_words=barred[words],
                verbs_unlabelled="verbs" in document.unlabelled,
                needs=window_needs(document, window),
            )


def collate_labels(examples: Sequence[Example], max_width: int, device: torch.device) -> Labels:
    shape = (len(examples), max(len(example.tags) for example in examples), max_width)
    chains, barred = np.zeros(shape, dtype=np.int64), np.zeros(shape, dtype=bool)
    tags = np.full(shape[:2], NO_TAG, dtype=np.int64)
    outside = np.zeros(shape[:2], dtype=bool)
    for row, example in enumerate(examples):
        count = len(example.tags)
        tags[row, :count] = example.tags
        outside[row, :count] = ~example.labelled
        barred[row, :count] = ~example.labelled[:, None]
        barred[row, :count, 0] |= example.barred_words
        for first, last, chain in example.mentions:
            if last - first < max_width:
                chains[row, first, last - first] = chain
    verbs = np.array([example.verbs_unlabelled for example in examples])
    by_span, silent, beyond, by_window, by_word = (
        torch.from_numpy(array).to(device) for array in (chains, barred, outside, verbs, tags)
    )
    return Labels(by_span, silent, beyond, by_window, by_word, any(example.labelled.any() for example in examples))
