"""Training bert-coref and e2e-coref."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from torch import Tensor

from decontext.corpora.document import Document
from decontext.networks.encoders.bert import Bert
from decontext.networks.encoders.transformer import TransformerEncoder
from decontext.networks.runtime.int8 import use_int8, weight_levels
from decontext.networks.span_ranking.model import SpanModel, WindowModel
from decontext.training.recipe import CorpusSettings, SpanTrainingSettings
from decontext.training.span.examples import Example, make_examples
from decontext.training.span.losses import total_loss


class SpanTask:
    """Turns documents into windows, and windows into the span models' loss."""

    def __init__(self, model: SpanModel[Any], settings: SpanTrainingSettings) -> None:
        self.model, self.settings = model, settings

    def begin(self) -> None:
        speed_up(self.model, self.settings)

    def examples(self, documents: Sequence[Document], corpus: CorpusSettings) -> Iterator[Example]:
        for document in documents:
            yield from make_examples(document, corpus, self.model)

    def loss(self, examples: Sequence[Example], progress: float) -> Tensor:
        return total_loss(self.model, examples, self.settings)


def speed_up(model: WindowModel[Any], settings: SpanTrainingSettings) -> None:
    """Fit the model's transformers to the recipe's number formats, on a CPU."""
    for encoder in model.eval().children():
        if model.device.type == "cpu" and isinstance(encoder, TransformerEncoder):
            # In bfloat16 the fused kernel is slower than plain matrix products.
            if settings.bfloat16 and not isinstance(encoder.transformer, Bert):
                encoder.transformer.set_attn_implementation("eager")
            if settings.int8 and weight_levels():
                use_int8(encoder, partial(encoder, model.sample()))
