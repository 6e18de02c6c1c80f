"""Windows to padded tensors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from decontext.networks.inputs.windows import SHAPES, Window, cut_segments


@dataclass(frozen=True)
class SpecialIds:
    """The pieces that open, close and pad a segment."""

    opening: int
    closing: int
    padding: int


@dataclass(frozen=True)
class Batch:
    """What the network reads."""

    windows: Sequence[Window]
    ids: Tensor  # [S, L]
    shapes: Tensor  # [S, L]
    piece_mask: Tensor  # [S, L]
    first_piece: Tensor  # [B, W] index into the flattened [S * L]
    last_piece: Tensor  # [B, W]
    word_mask: Tensor  # [B, W]
    sentences: Tensor  # [B, W]
    forms: Tensor  # [B, W]

    def line_starts(self) -> Tensor:
        """Return [B, W]: whether a word is the first of its line."""
        return self.shapes.flatten()[self.first_piece] >= SHAPES // 2


def collate(windows: Sequence[Window], special: SpecialIds, segment_pieces: int, device: torch.device) -> Batch:
    """Pad windows into one batch. Each is cut into segments that the encoder reads independently."""
    cuts = [cut_segments(window, segment_pieces - 2) for window in windows]
    length = 2 + max(end - start for segments in cuts for start, end in segments)
    ids = np.full((sum(map(len, cuts)), length), special.padding, dtype=np.int64)
    shapes, piece_mask = np.zeros_like(ids), np.zeros(ids.shape, dtype=bool)
    by_word = np.zeros((4, len(windows), max(window.end - window.first for window in windows)), dtype=np.int64)
    word_mask = np.zeros(by_word.shape[1:], dtype=bool)
    row = 0
    for index, (window, segments) in enumerate(zip(windows, cuts, strict=True)):
        text, places = window.text, []
        for start, end in segments:
            size = end - start
            ids[row, : size + 2] = np.concatenate([[special.opening], text.ids[start:end], [special.closing]])
            shapes[row, 1 : size + 1] = text.shapes[start:end]
            piece_mask[row, : size + 2] = True
            places.append(row * length + 1 + np.arange(size))
            row += 1
        place, offset, words = np.concatenate(places), segments[0][0], slice(window.first, window.end)
        by_word[:, index, : window.end - window.first] = (
            place[text.first_piece[words] - offset],
            place[text.last_piece[words] - offset],
            text.sentences[words],
            text.forms[words],
        )
        word_mask[index, : window.end - window.first] = True
    arrays = (ids, shapes, piece_mask, by_word[0], by_word[1], word_mask, by_word[2], by_word[3])
    return Batch(windows, *(torch.from_numpy(array).to(device) for array in arrays))


def group_by_size(sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Group indices of similar size so that a padded group holds at most `budget` pieces, or else one item."""
    group: list[int] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        if group and (len(group) + 1) * sizes[index] > budget:
            yield group
            group = []
        group.append(index)
    if group:
        yield group
