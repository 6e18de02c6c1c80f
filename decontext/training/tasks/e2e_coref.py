"""e2e-coref's recipe."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from decontext.corpora.document import Document
from decontext.networks.settings import LstmSettings, RankerSettings
from decontext.resolvers.e2e_coref.resolver import E2eResolver
from decontext.training.card import span_differences, word_vectors_note
from decontext.training.recipe import Recipe, SpanTrainingSettings
from decontext.training.span.task import SpanTask
from decontext.training.start import start_from


@dataclass(frozen=True, kw_only=True)
class E2eRecipe(Recipe):
    """Trains a span model over a BiLSTM."""

    resolver: str = "e2e-coref"
    encoder: LstmSettings = field(default_factory=LstmSettings)
    ranker: RankerSettings = field(default_factory=RankerSettings)
    training: SpanTrainingSettings = field(default_factory=SpanTrainingSettings)

    def set_up(self, corpora: Sequence[Sequence[Document]]) -> tuple[E2eResolver, SpanTask]:
        resolver = E2eResolver.untrained(self.encoder, self.ranker)
        start_from(resolver.model, self.start_folder())
        return resolver, SpanTask(resolver.model, self.training)

    def foundation(self) -> str:
        return word_vectors_note(self.encoder.glove, self.encoder.context)

    def differences(self) -> str:
        return (
            "This is a reimplementation of Lee et al. (2018), not their weights.\n\n"
            f"- The BiLSTM has {self.encoder.layers} layers of {self.encoder.cells} cells, "
            "and reads on across sentences.\n" + span_differences(self.ranker)
        )
