"""The span models, with the tokenizer that they need to read text."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from tokenizers import Tokenizer
from torch import nn

from decontext.networks.base import Network
from decontext.networks.encoders.bilstm import LstmEncoder
from decontext.networks.encoders.transformer import TransformerEncoder
from decontext.networks.inputs.batch import Batch, SpecialIds, collate
from decontext.networks.inputs.windows import Window, cut_windows, split_pieces
from decontext.networks.settings import RankerSettings, WindowSettings
from decontext.networks.span_ranking.needs import NeedScorer
from decontext.networks.span_ranking.ranker import SpanRanker
from decontext.networks.span_ranking.tagger import tag_head

Encoder = TypeVar("Encoder", bound=TransformerEncoder | LstmEncoder)

# Shows int8 the usual size of each channel. Other words would change every result a little.
_SAMPLE = (
    "Yes, you can. According to Dr. Okafor (2019), the valve opens at about 3.5 bar, but it often sticks when the "
    "tank is cold.\n\nI asked two suppliers in Leeds, and they told me that their pumps don't need one. Why not? "
    "She thinks the answer is simple: if your company sells the software, its users will expect updates, so read "
    "the manual before you change `config.yaml`. Hope this helps!"
)


class WindowModel(Network, Generic[Encoder]):
    """An encoder over windows of text, under a tag head."""

    tagger: nn.Module

    def __init__(self, encoder: Encoder, tokenizer: Tokenizer, special: SpecialIds) -> None:
        super().__init__()
        self.tokenizer, self.special = tokenizer, special
        self.settings: WindowSettings = encoder.settings
        self.encoder = encoder
        self.needs: NeedScorer | None = None

    def collate(self, windows: Sequence[Window]) -> Batch:
        return collate(windows, self.special, self.settings.segment_pieces, self.device)

    def sample(self) -> Batch:
        pieced = split_pieces(_SAMPLE, self.tokenizer)
        return self.collate(cut_windows(pieced, self.settings.segment_pieces - 2, overlap=0)[:1])


class SpanModel(WindowModel[Encoder]):
    """The network of bert-coref and e2e-coref."""

    def __init__(self, encoder: Encoder, tokenizer: Tokenizer, special: SpecialIds, ranker: RankerSettings) -> None:
        super().__init__(encoder, tokenizer, special)
        self.ranker = SpanRanker(encoder.size, ranker)
        self.tagger = tag_head(encoder.size, ranker.dropout)

    def add_needs_head(self) -> None:
        self.needs = self.needs or NeedScorer(self.encoder.size, self.ranker.settings.dropout)
