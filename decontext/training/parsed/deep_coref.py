"""Training deep-coref."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from decontext.corpora.document import Document
from decontext.networks.layers import MASKED
from decontext.resolvers.deep_coref.features import PairInput, pair_input
from decontext.resolvers.deep_coref.resolver import DeepCoref
from decontext.syntax.discourse import analyse
from decontext.training import margins
from decontext.training.parsed.alignment import SILENT, chain_numbers
from decontext.training.recipe import CorpusSettings, ObjectiveSettings

_PARSED_AT_ONCE = 32


@dataclass(frozen=True)
class PairExample:
    """One whole document."""

    input: PairInput
    chains: margins.Ints  # [K] as `chain_numbers` gives them

    @property
    def size(self) -> int:
        return len(self.input.words)

    def antecedents(self, columns: int) -> margins.Ints:
        """Return [K, columns]: each action's mention number, or -1 for the dummy and for padding."""
        table, (own, other, rank) = np.full((len(self.chains), columns), -1), self.input.pairs.T
        table[own, rank + 1] = other
        return table


class PairTask:
    def __init__(self, resolver: DeepCoref, objective: ObjectiveSettings) -> None:
        self.resolver, self.model, self.objective = resolver, resolver.model, objective

    def examples(self, documents: Sequence[Document], corpus: CorpusSettings) -> Iterator[PairExample]:
        labelled = [document for document in documents if document.chains is not None]
        for start in range(0, len(labelled), _PARSED_AT_ONCE):
            batch = labelled[start : start + _PARSED_AT_ONCE]
            for document, parse in zip(batch, self.resolver.parser.parse([d.text for d in batch]), strict=True):
                discourse = analyse(parse)
                if len(discourse.phrases) > 1:
                    chains = chain_numbers(document, [phrase.span for phrase in discourse.phrases])
                    yield PairExample(pair_input(discourse), np.array(chains))

    def loss(self, examples: Sequence[PairExample], progress: float) -> Tensor:
        scores = self.model([example.input for example in examples])
        tables = [example.antecedents(scores.shape[1]) for example in examples]
        own = np.concatenate([example.chains for example in examples])[:, None]
        others = np.concatenate([np.append(e.chains, 0)[table] for e, table in zip(examples, tables, strict=True)])
        same = (own == others) & (own > 0)
        same[:, 0] = ~same.any(1)
        right, spoken = (torch.from_numpy(array).to(scores.device) for array in (same, own[:, 0] != SILENT))

        objective, kept = self.objective, (scores[spoken], right[spoken])
        if progress < objective.all_pairs:
            return margins.all_pairs_loss(*kept)
        if progress < objective.all_pairs + objective.top_pairs:
            return margins.top_pairs_loss(*kept)
        if objective.rescaling == "slack":
            costs = margins.slack_costs(right, objective.false_new, objective.false_anaphor)
        else:
            costs = _reward_costs(examples, tables, scores.detach().cpu().numpy()).to(scores)
        likelihood = self.model.log_probabilities(kept[0].detach()).masked_fill(~kept[1], MASKED).logsumexp(-1)
        return margins.margin_loss(*kept, costs.masked_fill(right, 0)[spoken]) - likelihood.mean().nan_to_num()


def _reward_costs(examples: Sequence[PairExample], tables: Sequence[margins.Ints], scores: np.ndarray) -> Tensor:
    """How far each action leaves B³ below the best action's, in units of mentions so that long texts count in full."""
    costs, start = [], 0
    for example, table in zip(examples, tables, strict=True):
        chosen = table[np.arange(len(table)), scores[start : start + len(table)].argmax(1)]
        chosen[example.chains == SILENT] = -1
        reward = margins.rewards(table, chosen, example.chains.clip(min=0))
        costs.append(len(table) * (reward.max(1, keepdims=True) - reward))
        start += len(table)
    return torch.from_numpy(np.concatenate(costs))
