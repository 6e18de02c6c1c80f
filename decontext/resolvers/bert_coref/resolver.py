"""bert-coref (Joshi et al. 2019, 2020): span ranking over a transformer."""

from functools import partial
from pathlib import Path

from decontext.model_folder.transformer import fetch_parts, load_model, save_model
from decontext.networks.encoders.transformer import TransformerEncoder
from decontext.networks.settings import EncoderSettings, RankerSettings
from decontext.networks.span_ranking.model import SpanModel
from decontext.resolvers.bert_coref.manifest import BertManifest
from decontext.resolvers.windowed.resolver import SpanResolver


class BertResolver(SpanResolver[TransformerEncoder]):
    """Builds, loads and saves the span model over a transformer."""

    @classmethod
    def untrained(cls, encoder: EncoderSettings, ranker: RankerSettings) -> "BertResolver":
        return cls(SpanModel(*fetch_parts(encoder), ranker))

    @classmethod
    def load(cls, folder: Path, manifest: BertManifest) -> "BertResolver":
        return cls(load_model(folder, manifest, partial(SpanModel[TransformerEncoder], ranker=manifest.ranker)))

    def save(self, folder: Path, *, bundled: bool = False) -> BertManifest:
        return BertManifest(ranker=self.model.ranker.settings, **save_model(self.model, folder, bundled=bundled))
