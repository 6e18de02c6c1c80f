"""The trained selectors' networks. Each encodes a text once, then matches encoded questions and answers.

Shapes: N pairs, Q question words, A answer words, F filters or cells. One side of a match may have N = 1.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from decontext.networks.encoders.bilstm import HighwayLstm, reversal_of
from decontext.networks.layers import MASKED

_TINY = 1e-3


class States(NamedTuple):
    """A batch of texts as a vector per word, with a mask that is false for padding."""

    values: Tensor  # [N, words, F]
    mask: Tensor  # [N, words]


class SelectorNetwork(nn.Module):
    """Encodes questions and answers apart, and then scores pairs of them."""

    def encode(self, words: States) -> States:
        raise NotImplementedError

    def match(self, question: States, answer: States) -> Tensor:
        """Return a score for each pair: [N]."""
        raise NotImplementedError

    def loss(self, right: Tensor, wrong: Tensor, margin: float) -> Tensor:
        return (margin - right + wrong).relu().mean()


class _Convolution(nn.Conv1d):
    def over(self, words: States) -> Tensor:
        """Convolve the words. Padding is zero like the text's own edge, so the result is independent of the batch."""
        width, values = self.kernel_size[0], words.values * words.mask[..., None]
        return self(functional.pad(values.transpose(1, 2), ((width - 1) // 2, width // 2))).transpose(1, 2).tanh()


def _max_pool(values: Tensor, mask: Tensor) -> Tensor:
    return values.masked_fill(~mask[..., None], MASKED).amax(1)


class Cnn(SelectorNetwork):
    """A CNN with max pooling, and the cosine (Tan et al. 2016)."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.convolution = _Convolution(inputs, size, 3)

    def encode(self, words: States) -> States:
        return States(_max_pool(self.convolution.over(words), words.mask)[:, None], words.mask[:, :1])

    def match(self, question: States, answer: States) -> Tensor:
        return functional.cosine_similarity(question.values[:, 0], answer.values[:, 0], dim=-1)


class AttentiveLstm(SelectorNetwork):
    """A BiLSTM whose answer states are weighted by attention to the question before pooling (Tan et al. 2016)."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.lstm = HighwayLstm(inputs, size, dropout=0, highway=False)
        self.of_answer, self.of_question = (nn.Linear(2 * size, 2 * size, bias=False) for _ in range(2))
        self.attention = nn.Linear(2 * size, 1, bias=False)

    def encode(self, words: States) -> States:
        return States(self.lstm(words.values, reversal_of(words.mask)), words.mask)

    def match(self, question: States, answer: States) -> Tensor:
        asked = _max_pool(*question)  # [N, F]
        mixed = (self.of_answer(answer.values) + self.of_question(asked)[:, None]).tanh()  # [N, A, F]
        weights = self.attention(mixed).masked_fill(~answer.mask[..., None], MASKED).softmax(1)
        return functional.cosine_similarity(asked, _max_pool(answer.values * weights, answer.mask), dim=-1)


class Coala(SelectorNetwork):
    """How well the answer covers each of the question's word pairs, summed up by power means (Rücklé et al. 2019)."""

    def __init__(self, inputs: int, size: int, powers: int = 72) -> None:
        super().__init__()
        self.convolution = _Convolution(inputs, size, 2)
        self.powers = nn.Parameter(torch.ones(powers))
        self.scorer = nn.Sequential(nn.Linear(powers, powers), nn.ReLU(), nn.Linear(powers, 1))
        # More coverage must start out as the better score, or the filters learn to make matching words differ.
        for weight in (self.scorer[0].weight, self.scorer[2].weight):
            nn.init.uniform_(weight, 0, 4 / powers)  # type: ignore[arg-type]
        nn.init.constant_(self.scorer[2].bias, -2)  # type: ignore[arg-type]

    def encode(self, words: States) -> States:
        return States(functional.normalize(self.convolution.over(words), dim=-1), words.mask)

    def match(self, question: States, answer: States) -> Tensor:
        cosines = question.values @ answer.values.transpose(1, 2)  # [N, Q, A]
        coverage = cosines.masked_fill(~answer.mask[:, None], MASKED).amax(-1).relu() + _TINY  # [N, Q]
        return self.scorer(power_means(coverage, question.mask, self.powers))[:, 0]

    def loss(self, right: Tensor, wrong: Tensor, margin: float) -> Tensor:
        """Return the cross-entropy of each answer alone, which needs no margin."""
        return (functional.softplus(-right) + functional.softplus(wrong)).mean() / 2


def power_means(values: Tensor, mask: Tensor, powers: Tensor) -> Tensor:
    """Return the means [N, powers] of positive values [N, Q], computed in logarithms so that no power overflows."""
    powers = torch.where(powers < 0, powers.clamp(max=-_TINY), powers.clamp(min=_TINY))
    raised = (values.log()[..., None] * powers).masked_fill(~mask[..., None], MASKED)
    return ((raised.logsumexp(1) - mask.sum(1, keepdim=True).log()) / powers).exp()


NETWORKS = {"cnn": Cnn, "attentive-lstm": AttentiveLstm, "coala": Coala}
