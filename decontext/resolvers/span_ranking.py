"""Resolving with a span model, whichever encoder it has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor

from decontext.networks.adapter import merge_adapters
from decontext.networks.batch import Batch, group_by_size
from decontext.networks.layers import with_dummy
from decontext.networks.mentions import Spans
from decontext.networks.onednn import use_onednn
from decontext.networks.pieces import PiecedText, Window, cut_windows, split_pieces
from decontext.networks.ranker import Ranking
from decontext.networks.span_model import Encoder, SpanModel, WindowModel
from decontext.networks.tags import TAGS
from decontext.resolution import Resolution, Token
from decontext.resolvers.links import Options, Span, join_links

Model = TypeVar("Model", bound=WindowModel[Any])

# A CPU is fastest while a batch's activations fit its cache; a GPU needs more to stay busy.
_BATCH_PIECES = {"cpu": 1024, "cuda": 16_384, "mps": 4096}
_OPTIONS_KEPT = 8


@dataclass
class Links:
    """What a ranker has found so far, over all windows of one text."""

    options: dict[Span, Options] = field(default_factory=dict)
    labels: dict[Span, str] = field(default_factory=dict)


@dataclass
class Findings:
    text: PiecedText
    tags: list[int]
    entities: Links = field(default_factory=Links)
    events: Links = field(default_factory=Links)

    def resolution(self) -> Resolution:
        words = self.text.words
        chains = join_links(self.entities.options, self.entities.labels)
        chains += join_links(self.events.options, self.events.labels, "event")
        tags = (TAGS[tag] for tag in self.tags)
        return Resolution(chains, tuple(map(Token, words.starts, words.ends, tags, words.sentence_starts)))


class WindowResolver(Generic[Model]):
    """A resolver and a tagger in one encoder pass."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def prepare(self, device: str) -> None:
        merge_adapters(self.model)
        self.model.move_to(device)
        if self.model.device.type == "cpu":
            use_onednn(self.model.encoder)

    def resolve(self, texts: Sequence[str]) -> list[Resolution]:
        return self._read(texts, rank=True)

    def tag(self, texts: Sequence[str]) -> list[tuple[Token, ...]]:
        return [resolution.tokens or () for resolution in self._read(texts, rank=False)]

    def _rank(self, words: Tensor, batch: Batch, findings: Sequence[Findings]) -> None:
        """Add each window's links to the findings on its text."""
        raise NotImplementedError

    @torch.inference_mode()
    def _read(self, texts: Sequence[str], *, rank: bool) -> list[Resolution]:
        model, settings = self.model.eval(), self.model.settings
        pieced = (split_pieces(text, model.tokenizer) for text in texts)
        findings = [Findings(text, [0] * len(text.words)) for text in pieced]
        windows = [
            (found, window)
            for found in findings
            for window in cut_windows(found.text, settings.window_pieces, settings.overlap_pieces)
        ]
        for group in group_by_size([window.size for _, window in windows], _BATCH_PIECES[model.device.type]):
            members = [windows[index] for index in group]
            batch = model.collate([window for _, window in members])
            words = model.encoder(batch)
            for (found, window), row in zip(members, model.tagger(words).argmax(-1).tolist(), strict=True):
                found.tags[window.own : window.end] = row[window.own - window.first : window.end - window.first]
            if rank:
                self._rank(words, batch, [found for found, _ in members])
        return [found.resolution() for found in findings]


class SpanResolver(WindowResolver[SpanModel[Encoder]]):
    def _rank(self, words: Tensor, batch: Batch, findings: Sequence[Findings]) -> None:
        add_links(self.model.ranker(words, batch), batch.windows, [found.entities for found in findings])


def add_links(ranking: Ranking, windows: Sequence[Window], links: Sequence[Links]) -> None:
    """Add each span whose best antecedent beats the dummy."""
    probabilities = with_dummy(ranking.scores).softmax(-1)[..., 1:]  # [B, K, C]
    best, column = probabilities.topk(min(_OPTIONS_KEPT, probabilities.shape[-1]))
    tensors = (ranking.scores.amax(-1) > 0, ranking.candidates.gather(2, column), best)
    rows = zip(links, locate(ranking.kept.spans, windows), *(tensor.cpu().numpy() for tensor in tensors), strict=True)
    for found, (spans, owned), anaphors, candidates, chances in rows:
        for index in anaphors.nonzero()[0]:
            if owned[index]:
                options = zip(candidates[index].tolist(), chances[index].tolist(), strict=True)
                found.options[spans[index]] = [(spans[other], chance) for other, chance in options if chance > 0]


def locate(spans: Spans, windows: Sequence[Window]) -> Iterator[tuple[list[Span], list[bool]]]:
    """For each window, its kept spans as offsets, and whether it is this window that decides on each."""
    for window, first, last, mask in zip(
        windows, spans.first.tolist(), spans.last.tolist(), spans.mask.tolist(), strict=True
    ):
        words, offset = window.text.words, window.first
        yield (
            [(words.starts[offset + a], words.ends[offset + b]) for a, b in zip(first, last, strict=True)],
            [real and offset + b >= window.own for b, real in zip(last, mask, strict=True)],
        )
