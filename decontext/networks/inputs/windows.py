"""Text to word pieces, and word pieces to overlapping windows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from decontext.words import Words, split_words

Ints = NDArray[np.int64]

SHAPES = 8  # four letter cases, each at a line's start or not
# Curly quotes cost a byte-level vocabulary two rare pieces each. The mapping keeps every offset.
_PLAIN = str.maketrans("’‘“”\u00a0\r", "''\"\" \n")


@dataclass(frozen=True)
class PiecedText:
    """A text's words and pieces, aligned by offset. Two words can share a piece."""

    source: str
    words: Words
    ids: Ints  # [pieces]
    shapes: Ints  # [pieces]
    first_piece: Ints  # [words]
    last_piece: Ints  # [words]
    sentences: Ints  # [words] sentence number
    forms: Ints  # [words] equal where the words are equal but for case


@dataclass(frozen=True)
class Window:
    """Words `first` to `end`. Those before `own` are context: an earlier window decides on them."""

    text: PiecedText
    first: int
    own: int
    end: int

    @property
    def piece_range(self) -> tuple[int, int]:
        return int(self.text.first_piece[self.first]), int(self.text.last_piece[self.end - 1]) + 1

    @property
    def size(self) -> int:
        first, end = self.piece_range
        return end - first

    def words(self) -> list[str]:
        words, source = self.text.words, self.text.source
        return [source[words.starts[index] : words.ends[index]] for index in range(self.first, self.end)]


def prepare_tokenizer(tokenizer: Tokenizer) -> Tokenizer:
    """Turn off padding and truncation, and read "[SEP]" or "<s>" in a user's text as text."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer


def split_pieces(text: str, tokenizer: Tokenizer) -> PiecedText:
    """Tokenise the text as it stands, which is what the encoder saw in pre-training."""
    words = split_words(text)
    encoding = tokenizer.encode(text.translate(_PLAIN), add_special_tokens=False)
    # A text of control characters has words but no pieces, and still needs a vector.
    ids = np.array(encoding.ids or [0], dtype=np.int64)
    offsets = np.array(encoding.offsets or [(0, 0)], dtype=np.int64)
    first = np.searchsorted(offsets[:, 1], words.starts, side="right").clip(max=len(ids) - 1)
    last = np.maximum(np.searchsorted(offsets[:, 0], words.ends, side="left") - 1, first)

    shapes = np.zeros(len(ids), dtype=np.int64)
    keep = np.zeros(len(ids), dtype=bool)
    forms: dict[str, int] = {}
    form_ids, previous_end = [], 0
    for start, end, low, high in zip(words.starts, words.ends, first.tolist(), last.tolist(), strict=True):
        word = text[start:end]
        shapes[low : high + 1] = _letter_case(word) + 4 * ("\n" in text[previous_end:start])
        keep[low : high + 3] = True  # two pieces of white space mark a paragraph; more would only fill the window
        form_ids.append(forms.setdefault(word.lower(), len(forms)))
        previous_end = end
    position = np.cumsum(keep) - 1
    sentences = np.cumsum(words.sentence_starts, dtype=np.int64)
    return PiecedText(
        text,
        words,
        ids[keep],
        shapes[keep],
        position[first],
        position[last],
        sentences,
        np.array(form_ids, dtype=np.int64),
    )


def _letter_case(word: str) -> int:
    if word == word.lower():
        return 0
    if word[1:] == word[1:].lower():
        return 1
    return 2 if word.isupper() else 3


def cut_windows(text: PiecedText, size: int, overlap: int) -> list[Window]:
    """Cover the text with windows of at most `size` pieces and words. Each word is owned by exactly one."""
    windows: list[Window] = []
    count, first, own = len(text.words), 0, 0
    while own < count:
        end = int(np.searchsorted(text.last_piece, text.first_piece[first] + size, side="left"))
        end = max(min(end, first + size), own + 1)
        if end < count:
            end = _sentence_start(text, end, floor=(own + end + 1) // 2)
        windows.append(Window(text, first, own, end))
        if end < count:
            reach = int(np.searchsorted(text.first_piece, text.first_piece[end] - overlap, side="left"))
            reach = min(max(reach, end - overlap), end)
            first = _sentence_start(text, reach, floor=reach - overlap // 4)
        own = end
    return windows


def cut_segments(window: Window, size: int) -> list[tuple[int, int]]:
    """Cut a window's pieces into even ranges of at most `size`, between sentences where that is possible."""
    text = window.text
    start, end = window.piece_range
    segments = []
    while end - start > size:
        remaining = -(-(end - start) // size)
        cut = start + -(-(end - start) // remaining)
        word = min(int(np.searchsorted(text.first_piece, cut)), window.end - 1)
        boundary = int(text.first_piece[_sentence_start(text, word, floor=window.first)])
        if (start + cut) // 2 < boundary <= start + size:
            cut = boundary
        segments.append((start, cut))
        start = cut
    return [*segments, (start, end)]


def _sentence_start(text: PiecedText, word: int, floor: int) -> int:
    """The first word of `word`'s sentence, or `word` itself if that lies before `floor`."""
    start = int(np.searchsorted(text.sentences, text.sentences[word], side="left"))
    return start if start >= floor else word
