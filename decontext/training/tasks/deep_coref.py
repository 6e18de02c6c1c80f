"""Training deep-coref."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from decontext.corpora.document import Document
from decontext.networks.layers import MASKED
from decontext.resolvers.deep_coref.features import PairInput, pair_input
from decontext.resolvers.deep_coref.manifest import PairSettings
from decontext.resolvers.deep_coref.resolver import DeepResolver
from decontext.support.batches import batched
from decontext.syntax.discourse import analyse
from decontext.syntax.parser import Parser
from decontext.training.card import PARSER_DIFFERENCES, word_vectors_note
from decontext.training.recipe import CorpusSettings, Recipe, Share, TrainingSettings, Weight
from decontext.training.start import start_from
from decontext.training.tasks import margins
from decontext.training.tasks.alignment import SILENT, chain_numbers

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


@dataclass(frozen=True)
class ObjectiveSettings:
    """deep-coref's objectives, in the order in which they are used."""

    all_pairs: Share = 0.1  # of the steps
    top_pairs: Share = 0.1
    rescaling: Literal["slack", "reward"] = "slack"  # how the ranking objective prices a mistake
    false_new: Weight = 0.8  # slack rescaling's costs, beside 1 for a wrong link
    false_anaphor: Weight = 0.4

    def __post_init__(self) -> None:
        if self.all_pairs + self.top_pairs >= 1:
            raise ValueError("all_pairs and top_pairs leave no steps for ranking")


@dataclass(frozen=True, kw_only=True)
class DeepRecipe(Recipe):
    """Trains a ranker of parsed mentions."""

    resolver: str = "deep-coref"
    network: PairSettings = field(default_factory=PairSettings)
    objective: ObjectiveSettings = field(default_factory=ObjectiveSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)

    def set_up(self, corpora: Sequence[Sequence[Document]]) -> tuple[DeepResolver, "PairTask"]:
        resolver = DeepResolver.untrained(self.network, Parser())
        start_from(resolver.model, self.start_folder())
        return resolver, PairTask(resolver, self.objective)

    def foundation(self) -> str:
        return word_vectors_note(self.network.glove)

    def differences(self) -> str:
        return (
            f"This is a reimplementation of Clark and Manning (2016), not their weights.\n\n{PARSER_DIFFERENCES}"
            "- Features add tags, relations, agreement and a candidate's syntactic rank, and leave out genre.\n"
            f"- Hidden layers are {self.network.layers} wide. "
            f"Ranking is trained with {self.objective.rescaling} rescaling.\n"
        )


class PairTask:
    """Turns documents into pairs of mentions, and those into the objective that is due."""

    def __init__(self, resolver: DeepResolver, objective: ObjectiveSettings) -> None:
        self.resolver, self.model, self.objective = resolver, resolver.model, objective

    def begin(self) -> None:
        """Nothing needs converting."""

    def examples(self, documents: Sequence[Document], corpus: CorpusSettings) -> Iterator[PairExample]:
        labelled = [document for document in documents if document.chains is not None]
        for batch in batched(labelled, _PARSED_AT_ONCE):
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
