"""The labels and the loss of the needs head."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from decontext.corpora.document import Document
from decontext.networks.inputs.windows import Window
from decontext.networks.span_ranking.needs import KINDS, OFFSETS, NeedScores

_TRIGGER_WEIGHT = 0.3


@dataclass(frozen=True)
class WindowNeeds:
    """A window's needs, by our own words and sentences, both counted from its first."""

    pairs: list[tuple[int, int, int, float]]  # the sentence, its places in OFFSETS and in KINDS, the probability
    triggers: list[tuple[int, int]] | None  # first and last word; None where a teacher gave the needs


def window_needs(document: Document, window: Window) -> WindowNeeds | None:
    """Map the labelled needs, but for those of pronouns, to a window. None: the document has no such labels."""
    if document.needs is None:
        return None
    words, numbers = window.text.words, window.text.sentences
    first, last = numbers[window.first], numbers[window.end - 1]

    def sentence_at(offset: int) -> int:
        return int(numbers[min(words.locate((offset, offset + 1))[0], len(numbers) - 1)])

    pairs, triggers = [], []
    for need in document.needs:
        if need.kind == "pronoun":
            continue
        start, end = need.trigger or document.sentences[need.sentence]
        own = sentence_at(end - 1 if need.on > need.sentence else start)
        other = sentence_at(sum(document.sentences[need.on]) // 2)
        if first <= min(own, other) and max(own, other) <= last and other - own in OFFSETS:
            kind = KINDS.index(need.kind if need.kind in KINDS else "other")
            pairs.append((own - first, OFFSETS.index(other - own), kind, need.probability))
        if need.trigger and (low := words.locate(need.trigger)[0]) >= window.first:
            triggers.append((low - window.first, words.locate(need.trigger)[1] - window.first))
    return WindowNeeds(pairs, triggers if all(need.probability == 1 for need in document.needs) else None)


def needs_loss(scores: NeedScores, labels: Sequence[WindowNeeds | None], word_mask: Tensor) -> Tensor:
    """Add up the losses on each pair, on whether a sentence leans at all, and on the trigger words."""
    pairs, triggers = np.zeros(scores.pairs.shape, np.float32), np.zeros(scores.triggers.shape, np.float32)
    has_pairs, has_triggers = np.zeros((2, len(labels)), bool)
    for row, needs in enumerate(labels):
        if needs is not None:
            has_pairs[row], has_triggers[row] = True, needs.triggers is not None
            for sentence, offset, kind, probability in needs.pairs:
                pairs[row, sentence, offset, kind] = probability
            for first, last in needs.triggers or ():
                triggers[row, first : last + 1] = 1
    wanted, marked, rows, trigger_rows = (
        torch.from_numpy(array).to(word_mask.device) for array in (pairs, triggers, has_pairs, has_triggers)
    )
    by_pair = functional.binary_cross_entropy_with_logits(scores.pairs, wanted, reduction="none").sum((2, 3))  # [B, N]
    # A sentence stands alone if none of its needs holds.
    log_alone = functional.logsigmoid(-scores.pairs).sum((2, 3))
    alone = (1 - wanted).flatten(2).prod(-1)
    by_sentence = -alone * log_alone - (1 - alone) * (1e-6 - log_alone.expm1()).log()
    by_word = functional.binary_cross_entropy_with_logits(scores.triggers, marked, reduction="none") * word_mask
    return ((by_pair + by_sentence) * rows[:, None]).sum() + _TRIGGER_WEIGHT * (by_word * trigger_rows[:, None]).sum()
