"""Resolving with a span model, whichever encoder it has."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor

from decontext.errors import RunError
from decontext.networks.inputs.batch import Batch, group_by_size
from decontext.networks.inputs.windows import PiecedText, Window, cut_windows
from decontext.networks.layers import with_dummy
from decontext.networks.runtime.prepare import Precision, computing_in, prepare_network
from decontext.networks.runtime.smoothing import one_thread
from decontext.networks.span_ranking.mention_scores import Spans
from decontext.networks.span_ranking.model import Encoder, SpanModel, WindowModel
from decontext.networks.span_ranking.needs import KINDS, OFFSETS, NeedScores
from decontext.networks.span_ranking.ranker import Ranking
from decontext.networks.span_ranking.tagger import TAGS
from decontext.resolution import Resolution, Token
from decontext.resolvers.chains import Span
from decontext.resolvers.stages import Runtime
from decontext.resolvers.windowed.predictions import Links, PieceStages, Predictions

Model = TypeVar("Model", bound=WindowModel[Any])
Member = tuple[Predictions, Window]  # a window, and where the results of its text go

# A CPU is fastest while a batch's activations fit its cache; a GPU needs more to stay busy.
_BATCH_PIECES = {"cpu": 1024, "cuda": 32_768, "mps": 4096}
# Late in a long chain a pronoun's probability is spread over dozens of its mentions, and all of it must be counted.
_OPTIONS_KEPT = 64
_LEAST_CHANCE = 0.0002
_LEAST_NEED = 0.02

_log = logging.getLogger(__name__)


class WindowResolver(Generic[Model]):
    """A resolver and a tagger in one encoder pass."""

    def __init__(self, model: Model) -> None:
        self.model, self.stages = model, PieceStages(model.tokenizer)
        self.precision: Precision = "float32"
        self.batch_pieces = _BATCH_PIECES["cpu"]

    def prepare_for_inference(self, device: str, *, full_precision: bool = False) -> Runtime:
        self.precision, number_format = prepare_network(self.model, device, full_precision=full_precision)
        # Padding moves a float's last bit, and rounding to int8 can magnify that. So each window goes alone.
        self.batch_pieces = 1 if self.precision == "int8" else _BATCH_PIECES[self.model.device.type]
        return Runtime(str(self.model.device), number_format)

    def resolve(self, texts: Sequence[str]) -> list[Resolution]:
        return self._read(texts, rank=True)

    def tag(self, texts: Sequence[str]) -> list[tuple[Token, ...]]:
        return [resolution.tokens or () for resolution in self.annotate(texts)]

    def annotate(self, texts: Sequence[str]) -> list[Resolution]:
        return self._read(texts, rank=False)

    def predict(self, texts: Sequence[PiecedText], *, rank: bool = True) -> list[Predictions]:
        """Run the network over every window of the texts."""
        self.model.eval()
        settings, has_needs = self.model.settings, self.model.needs is not None
        predictions = [Predictions([""] * len(text.words), needs=[] if has_needs else None) for text in texts]
        by_text = [
            [(found, window) for window in cut_windows(text, settings.window_pieces, settings.overlap_pieces)]
            for text, found in zip(texts, predictions, strict=True)
        ]
        threads = torch.get_num_threads()
        if self.precision == "int8" and _can_be_shared(list(map(_pieces, by_text)), threads):
            # A thread for each text keeps all cores busy. Threads that share a window's products mostly wait.
            with one_thread(), ThreadPoolExecutor(threads) as pool:
                list(pool.map(partial(self._run_windows, rank=rank), sorted(by_text, key=_pieces, reverse=True)))
        else:
            self._run_windows([member for members in by_text for member in members], rank=rank)
        return predictions

    def _run_windows(self, waiting: list[Member], *, rank: bool) -> None:
        """Run the windows in batches. Out of memory, it halves its batches for good."""
        while waiting:
            groups = group_by_size([window.size for _, window in waiting], self.batch_pieces)
            batches, waiting = [[waiting[index] for index in group] for group in groups], []
            for members in batches:
                if waiting or not self._try_batch(members, rank=rank):
                    waiting += members

    def _read(self, texts: Sequence[str], *, rank: bool) -> list[Resolution]:
        pieced = list(map(self.stages.encode, texts))
        return list(map(self.stages.decode, pieced, self.predict(pieced, rank=rank)))

    def _try_batch(self, members: Sequence[Member], *, rank: bool) -> bool:
        """Run one batch, and return False if the device had no room for it."""
        try:
            self._run_batch(members, rank=rank)
        except torch.OutOfMemoryError:
            if len(members) == 1:
                raise
            self.batch_pieces = len(members) * members[-1][1].size // 2
            _log.info("The device ran out of memory. Going on with batches of %d pieces.", self.batch_pieces)
            return False
        return True

    @torch.inference_mode()
    def _run_batch(self, members: Sequence[Member], *, rank: bool) -> None:
        model = self.model
        batch = model.collate([window for _, window in members])
        with computing_in(self.precision, model.device):
            words = model.encoder(batch)
            # The encoder's integer sums are the same on any number of threads. The float stages above it are not.
            with one_thread() if self.precision == "int8" else nullcontext():
                if not words.sum(dtype=torch.float32).isfinite():
                    raise RunError(
                        "The encoder gave numbers that are not finite. Try --full-precision or another --device"
                    )
                tags = model.tagger(words).argmax(-1)
                if model.needs is not None:
                    add_needs(model.needs(words, batch), batch.windows, [found for found, _ in members])
                if rank:
                    self._rank(words, batch, [found for found, _ in members])
        for (found, window), row in zip(members, tags.tolist(), strict=True):
            owned = row[window.own - window.first : window.end - window.first]
            found.tags[window.own : window.end] = [TAGS[tag] for tag in owned]

    def _rank(self, words: Tensor, batch: Batch, predictions: Sequence[Predictions]) -> None:
        """Add each window's links to the predictions on its text."""
        raise NotImplementedError


class SpanResolver(WindowResolver[SpanModel[Encoder]]):
    """A window resolver with one ranker, for entities."""

    def _rank(self, words: Tensor, batch: Batch, predictions: Sequence[Predictions]) -> None:
        add_links(self.model.ranker(words, batch), batch.windows, [found.entities for found in predictions])


def _pieces(members: Sequence[Member]) -> int:
    return sum(window.size for _, window in members)


def _can_be_shared(sizes: Sequence[int], threads: int) -> bool:
    """Whether texts of these sizes would keep most of the threads busy until the longest is done."""
    return threads > 1 and sum(sizes) > 0.7 * threads * max(sizes, default=0)


def add_links(ranking: Ranking, windows: Sequence[Window], links: Sequence[Links]) -> None:
    """Add each span whose best antecedent beats the dummy."""
    probabilities = with_dummy(ranking.scores.float()).softmax(-1)[..., 1:]  # [B, K, C]
    best, column = probabilities.topk(min(_OPTIONS_KEPT, probabilities.shape[-1]))
    tensors = (ranking.scores.amax(-1) > 0, ranking.candidates.gather(2, column), best)
    rows = zip(links, locate(ranking.kept.spans, windows), *(tensor.cpu().numpy() for tensor in tensors), strict=True)
    for found, (spans, owned), anaphors, candidates, chances in rows:
        for index in anaphors.nonzero()[0]:
            if owned[index]:
                options = zip(candidates[index].tolist(), chances[index].tolist(), strict=True)
                found.options[spans[index]] = [
                    (spans[other], chance) for other, chance in options if chance > _LEAST_CHANCE
                ]


def add_needs(scores: NeedScores, windows: Sequence[Window], predictions: Sequence[Predictions]) -> None:
    """Add the likely needs of each sentence that starts among a window's own words."""
    chances = scores.pairs.float().sigmoid().cpu().numpy()  # [B, N, offsets, kinds]
    for window, found, rows in zip(windows, predictions, chances, strict=True):
        numbers = window.text.sentences  # from 1
        first, decided = int(numbers[window.first]) - 1, int(numbers[window.own - 1]) if window.own else 0
        places = (rows >= _LEAST_NEED).nonzero()
        assert found.needs is not None
        found.needs += [
            (first + row, first + row + OFFSETS[offset], round(chance, 3), KINDS[kind])
            for row, offset, kind, chance in zip(*(part.tolist() for part in (*places, rows[places])), strict=True)
            if first + row >= decided
        ]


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
