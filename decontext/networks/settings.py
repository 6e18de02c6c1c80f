"""The settings that fix a network's shape. Recipes and model folders hold them."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

Count = Annotated[int, Field(ge=1)]
Dropout = Annotated[float, Field(ge=0, lt=1)]


@dataclass(frozen=True, kw_only=True)
class WindowSettings:
    """How a span model cuts up a text."""

    segment_pieces: Annotated[int, Field(ge=16)] = 512  # special tokens included
    window_pieces: Annotated[int, Field(ge=16)] = 1024  # the text that is ranked at once
    overlap_pieces: Annotated[int, Field(ge=0)] = 384  # how far a window reaches back into the one before

    def __post_init__(self) -> None:
        if 2 * self.overlap_pieces > self.window_pieces:
            raise ValueError("overlap_pieces may be at most half of window_pieces")


@dataclass(frozen=True)
class EncoderSettings(WindowSettings):
    """Which transformer to use, and which of its weights learn."""

    name: str
    revision: str | None = None
    layers: Count | None = None  # keep only the lowest layers
    tuned_layers: Annotated[int, Field(ge=0)] | None = None  # how many of the top kept layers learn; all by default
    adapter_rank: Annotated[int, Field(ge=0)] = 0  # 0 tunes those layers in full
    tune_embeddings: bool = False
    case_features: bool = False  # letter case and line starts, for an uncased encoder
    dropout: Dropout = 0.1


@dataclass(frozen=True)
class LstmSettings(WindowSettings):
    """e2e-coref's encoder."""

    glove: str | None = None  # a file of word vectors; by default the bundled word pieces
    context: str | None = None  # a Hugging Face encoder to read frozen, in ELMo's place
    character_size: Count = 8
    filter_widths: Annotated[tuple[Annotated[int, Field(ge=1, le=16)], ...], Field(min_length=1)] = (3, 4, 5)
    filters: Count = 50
    word_size: Count = 256
    layers: Count = 3
    cells: Count = 200  # in each direction
    lexical_dropout: Dropout = 0.5
    dropout: Dropout = 0.4


@dataclass(frozen=True)
class RankerSettings:
    """The span stages above the encoder."""

    max_width: Count = 30
    spans_per_word: Annotated[float, Field(gt=0, le=4)] = 0.3
    antecedents: Count = 30
    span_size: Count = 256
    pair_size: Count = 256
    # Outside training, a span whose best coarse score is below this gets no antecedent, and no fine scores.
    coarse_floor: Annotated[float, Field(le=0)] | None = None
    order: Count = 1  # each order above the first refines the spans once
    dropout: Dropout = 0.1
