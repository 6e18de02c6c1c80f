"""Which sentence leans on which, from the encoder's word vectors."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from decontext.networks.inputs.batch import Batch
from decontext.networks.layers import BUCKETS, MASKED, bucket, feature_embedding, pick, projection

# Both orders are part of the weights' format.
KINDS = ("noun_phrase", "other")
OFFSETS = (1, *range(-1, -17, -1))  # from a sentence to those that it may lean on

_SIZE, _KEY_SIZE = 160, 64


@dataclass(frozen=True)
class NeedScores:
    """Logits for the N sentences of each window. Whatever is not a real pair scores `MASKED`."""

    pairs: Tensor  # [B, N, offsets, kinds]
    triggers: Tensor  # [B, W] that a word shows a need, as "this" or "otherwise" do


class NeedScorer(nn.Module):
    """Pools each sentence, above all from its likely triggers, and scores it against its neighbours."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.words = projection(size, _SIZE, dropout)
        self.trigger = nn.Linear(_SIZE, 1)
        self.sentences = projection(4 * _SIZE + 1, _SIZE, dropout)
        self.neighbours = projection(3 * _SIZE, _SIZE, dropout)
        self.query, self.key = nn.Linear(_SIZE, _KEY_SIZE), nn.Linear(_SIZE, _KEY_SIZE)
        self.sides, self.product = nn.Linear(_SIZE, 2 * _SIZE), nn.Linear(_SIZE + 1, _SIZE)
        self.offset = feature_embedding(len(OFFSETS), _SIZE, 0.5)
        self.lines = feature_embedding(BUCKETS, _SIZE, 0.5)
        self.output = nn.Linear(_SIZE, len(KINDS))
        # Few pairs are needs, and the far ones fewest. Starting there saves the first steps.
        self.prior = nn.Parameter(-2.5 - 2 * torch.tensor(OFFSETS).abs().log()[:, None].repeat(1, len(KINDS)))

    def forward(self, words: Tensor, batch: Batch) -> NeedScores:
        """Score the sentences of `words` [B, W, H]."""
        count = max(int(w.text.sentences[w.end - 1] - w.text.sentences[w.first]) + 1 for w in batch.windows)
        order = torch.arange(count, device=words.device)
        numbers = batch.sentences - batch.sentences[:, :1]  # [B, W]
        members = (numbers[:, None] == order[:, None]) & batch.word_mask[:, None]  # [B, N, W]
        lengths = members.sum(-1)  # [B, N]
        first = members.int().argmax(-1)
        real = lengths > 0

        hidden = self.words(words)  # [B, W, D]
        triggers = self.trigger(hidden)[..., 0]
        own_triggers = triggers[:, None].expand_as(members).masked_fill(~members, MASKED)
        cue = own_triggers.softmax(-1) @ hidden  # [B, N, D]
        mean = members.to(hidden.dtype) @ hidden / lengths.clamp(min=1)[..., None]
        edges = pick(hidden, first), pick(hidden, (first + lengths - 1).clamp(min=0))
        strongest = own_triggers.amax(-1, keepdim=True).clamp(min=-10)
        vectors = self.sentences(torch.cat([cue, mean, *edges, strongest], dim=-1)) * real[..., None]
        padded = functional.pad(vectors, (0, 0, 1, 1))
        vectors = vectors + self.neighbours(torch.cat([padded[:, :-2], vectors, padded[:, 2:]], dim=-1))

        targets = order[:, None] + order.new_tensor(OFFSETS)  # [N, O]
        inside = (targets >= 0) & (targets < count)
        targets = targets.clamp(0, count - 1).expand(len(words), -1, -1)  # [B, N, O]
        # How much of the cue's attention over all the words falls on each sentence.
        attention = self.query(cue) @ self.key(hidden).transpose(1, 2) / _KEY_SIZE**0.5  # [B, N, W]
        attention = attention.masked_fill(members | ~batch.word_mask[:, None], MASKED).softmax(-1)
        found = (attention @ members.transpose(1, 2).to(attention.dtype)).gather(2, targets)  # [B, N, O]
        lines = pick(batch.line_starts().cumsum(-1), first)  # [B, N]

        own, other = self.sides(vectors).chunk(2, dim=-1)
        joint = torch.cat([vectors[:, :, None] * pick(vectors, targets) / 2, (found[..., None] + 1e-3).log()], dim=-1)
        pairs = own[:, :, None] + pick(other, targets) + self.product(joint) + self.offset.weight
        pairs = pairs + self.lines(bucket((lines[..., None] - pick(lines, targets)).abs()))
        valid = inside & real[..., None] & pick(real, targets)
        scores = self.output(functional.gelu(pairs)) + self.prior
        return NeedScores(scores.masked_fill(~valid[..., None], MASKED), triggers)
