"""Frozen word vectors: a GloVe file's, or the mean of a word's pieces."""

import io
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor, nn

from decontext.errors import DecontextError
from decontext.support.text_files import open_decompressed

_UNKNOWN = "<unknown word>"  # no word has a space in it
_PLAIN = str.maketrans("’‘“”", "''\"\"")


class WordVectors(nn.Module):
    """The table is no part of a state dict: it is stored apart, so that several models can share it."""

    table: Tensor

    def __init__(self, tokenizer: Tokenizer, table: Tensor) -> None:
        super().__init__()
        self.tokenizer, self.size = tokenizer, table.shape[1]
        self.register_buffer("table", table, persistent=False)

    def forward(self, words: Sequence[str]) -> Tensor:
        """Return [words, size], scaled so that any table's vectors are about as long."""
        encodings = self.tokenizer.encode_batch([word.translate(_PLAIN) for word in words], add_special_tokens=False)
        pieces = [encoding.ids for encoding in encodings]
        ids, starts = (
            torch.tensor(values, dtype=torch.long, device=self.table.device)
            for values in ([piece for word in pieces for piece in word], [0, *accumulate(map(len, pieces))][:-1])
        )
        vectors = nn.functional.embedding_bag(ids, self.table, starts, mode="mean")
        return nn.functional.normalize(vectors, dim=-1) * self.size**0.5


def read_glove(path: Path) -> WordVectors:
    """A word and its numbers on each line, plain or compressed. An unknown word gets zeros."""
    rows: dict[str, np.ndarray] = {}
    size = number = 0
    try:
        with open_decompressed(path) as stream:
            for number, line in enumerate(io.TextIOWrapper(stream, "utf-8-sig", newline="\n"), 1):
                fields = line.rstrip().split(" ")
                if fields == [""] or (number == 1 and len(fields) == 2 and fields[0].isdigit()):  # word2vec's header
                    continue
                size = size or len(fields) - 1
                if not 0 < size < len(fields):
                    raise ValueError(f"it has {len(fields) - 1} numbers")
                # The largest GloVe file has a few "words" with spaces in them.
                rows.setdefault(" ".join(fields[:-size]), np.array(fields[-size:], dtype=np.float32))
    except (OSError, UnicodeError) as error:
        raise DecontextError(f"Cannot read the word vectors {path}: {error}") from error
    except ValueError as error:
        raise DecontextError(f"{path}, line {number}: not a word and its vector ({error}).") from error
    if not rows:
        raise DecontextError(f"{path} holds no word vectors.")
    rows[_UNKNOWN] = np.zeros(size, dtype=np.float32)
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(rows)}, _UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    if all(word == word.lower() for word in rows):
        tokenizer.normalizer = normalizers.Lowercase()
    return WordVectors(tokenizer, torch.from_numpy(np.stack(list(rows.values()))))
