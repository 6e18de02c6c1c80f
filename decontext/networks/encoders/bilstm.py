"""The encoder of Lee et al. (2018): word vectors, a character CNN and a highway BiLSTM."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from decontext.networks.encoders.word_vectors import WordVectors
from decontext.networks.inputs.batch import Batch
from decontext.networks.layers import pick
from decontext.networks.settings import LstmSettings

if TYPE_CHECKING:
    from transformers import PreTrainedModel

_WORD_BYTES = 16


class CharacterCnn(nn.Module):
    """Reads UTF-8 bytes, so no character is unknown. Every word is padded alike, whatever its batch."""

    def __init__(self, settings: LstmSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(256, settings.character_size)
        self.filters = nn.ModuleList(
            nn.Conv1d(settings.character_size, settings.filters, width) for width in settings.filter_widths
        )
        self.size = settings.filters * len(settings.filter_widths)

    def forward(self, words: Sequence[str]) -> Tensor:
        """Return [words, size]. A long word loses its middle."""
        half = _WORD_BYTES // 2
        spellings = (b" %b " % word.encode(errors="replace") for word in words)
        rows = b"".join((word[:half] + word[half:][-half:]).ljust(_WORD_BYTES, b"\0") for word in spellings)
        codes = torch.from_numpy(np.frombuffer(rows, dtype=np.uint8).astype(np.int64)).view(-1, _WORD_BYTES)
        embedded = self.embedding(codes.to(self.embedding.weight.device)).transpose(1, 2)
        return torch.cat([filters(embedded).max(-1).values.relu() for filters in self.filters], dim=-1)


class FrozenContext(nn.Module):
    """A frozen transformer in ELMo's place: a learned mix of its layers."""

    def __init__(self, transformer: "PreTrainedModel") -> None:
        super().__init__()
        self.transformer = transformer.requires_grad_(False)
        self.size: int = transformer.config.hidden_size
        self.mix = nn.Parameter(torch.zeros(transformer.config.num_hidden_layers + 1))
        self.scale = nn.Parameter(torch.ones(()))

    def forward(self, batch: Batch) -> Tensor:
        """Return [B, W, H]."""
        output = self.transformer.eval()(batch.ids, attention_mask=batch.piece_mask, output_hidden_states=True)
        pieces = (torch.stack(output.hidden_states, dim=-1) @ self.mix.softmax(0)).flatten(0, 1)  # [S * L, H]
        return self.scale * (pieces[batch.first_piece] + pieces[batch.last_piece]) / 2


class HighwayLstm(nn.Module):
    """One layer. Each direction meets the padding last, which is faster on a CPU than packed sequences."""

    def __init__(self, inputs: int, cells: int, dropout: float, *, highway: bool) -> None:
        super().__init__()
        self.onward, self.backward = (nn.LSTM(inputs, cells, batch_first=True) for _ in range(2))
        self.dropout = nn.Dropout(dropout)
        self.gate = nn.Linear(2 * cells, 2 * cells) if highway else None

    def forward(self, inputs: Tensor, reversal: Tensor) -> Tensor:
        backward = pick(self.backward(pick(inputs, reversal))[0], reversal)
        outputs = self.dropout(torch.cat([self.onward(inputs)[0], backward], dim=-1))
        return outputs if self.gate is None else torch.lerp(inputs, outputs, self.gate(outputs).sigmoid())


def reversal_of(mask: Tensor) -> Tensor:
    """For a mask [B, W], the indices that turn each row's words around and leave its padding in place."""
    position = torch.arange(mask.shape[1], device=mask.device)
    return torch.where(mask, mask.sum(1, keepdim=True) - 1 - position, position)


class LstmEncoder(nn.Module):
    """Gives each word a vector from its spelling, its word vector and its context."""

    def __init__(self, settings: LstmSettings, vectors: WordVectors, context: "PreTrainedModel | None") -> None:
        super().__init__()
        self.settings, self.vectors, self.size = settings, vectors, 2 * settings.cells
        self.characters = CharacterCnn(settings)
        self.context = None if context is None else FrozenContext(context)
        self.dropout = nn.Dropout(settings.lexical_dropout)
        # The first layer's two directions cost far less over a narrow projection of the word.
        self.lexical = nn.Linear(vectors.size + self.characters.size, settings.word_size)
        inputs = settings.word_size + (self.context.size if self.context else 0)
        self.layers = nn.ModuleList(
            HighwayLstm(self.size if depth else inputs, settings.cells, settings.dropout, highway=depth > 0)
            for depth in range(settings.layers)
        )

    def forward(self, batch: Batch) -> Tensor:
        """Return [B, W, H]."""
        spellings: dict[str, int] = {}
        index = np.zeros(batch.word_mask.shape, dtype=np.int64)
        for row, window in zip(index, batch.windows, strict=True):
            row[: window.end - window.first] = [spellings.setdefault(word, len(spellings)) for word in window.words()]
        distinct = self.lexical(torch.cat([self.vectors(list(spellings)), self.characters(list(spellings))], dim=-1))
        words = nn.functional.embedding(torch.from_numpy(index).to(distinct.device), distinct)
        words = self.dropout(words if self.context is None else torch.cat([words, self.context(batch)], dim=-1))
        reversal = reversal_of(batch.word_mask)
        for layer in self.layers:
            words = layer(words, reversal)
        return words
