"""bert-coref's recipe."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from decontext.corpora.document import Document
from decontext.networks.settings import EncoderSettings, RankerSettings
from decontext.resolvers.bert_coref.manifest import BertManifest
from decontext.resolvers.bert_coref.resolver import BertResolver
from decontext.resolvers.stored import read_manifest
from decontext.training.card import span_differences
from decontext.training.recipe import Recipe, SpanTrainingSettings
from decontext.training.span.task import SpanTask
from decontext.training.start import start_from


@dataclass(frozen=True, kw_only=True)
class BertRecipe(Recipe):
    """Trains a span model over a transformer."""

    resolver: str = "bert-coref"
    encoder: EncoderSettings
    ranker: RankerSettings = field(default_factory=RankerSettings)
    training: SpanTrainingSettings = field(default_factory=SpanTrainingSettings)

    def set_up(self, corpora: Sequence[Sequence[Document]]) -> tuple[BertResolver, SpanTask]:
        start = self.start_folder()
        old = start and read_manifest(start)
        if start and isinstance(old, BertManifest) and (old.encoder, old.ranker) == (self.encoder, self.ranker):
            resolver = BertResolver.load(start, old)  # which may need no download
        else:
            resolver = BertResolver.untrained(self.encoder, self.ranker)
            if isinstance(old, BertManifest) and old.needs:
                resolver.model.add_needs_head()
            start_from(resolver.model, start)
        if any(document.needs is not None for corpus in corpora for document in corpus):
            resolver.model.add_needs_head()
        return resolver, SpanTask(resolver.model, self.training)

    def pretrained_encoder(self) -> str:
        return self.encoder.name

    def differences(self) -> str:
        opening = "This is a reimplementation of Joshi et al. (2019, 2020), not their weights.\n\n"
        return opening + span_differences(self.ranker)
