"""bert-coref (Joshi et al. 2019, 2020): span ranking over a transformer."""

from functools import partial
from pathlib import Path

from decontext.model_folder.manifest import BertManifest
from decontext.model_folder.transformer import fetch_parts, load_model, save_model
from decontext.networks.encoders.transformer import TransformerEncoder
from decontext.networks.settings import EncoderSettings, RankerSettings
from decontext.networks.span_ranking.model import SpanModel
from decontext.resolvers.windowed.resolver import SpanResolver


class BertCoref(SpanResolver[TransformerEncoder]):
    @classmethod
    def untrained(cls, encoder: EncoderSettings, ranker: RankerSettings) -> "BertCoref":
        return cls(SpanModel(*fetch_parts(encoder), ranker))

    @classmethod
    def load(cls, folder: Path, manifest: BertManifest) -> "BertCoref":
        return cls(load_model(folder, manifest, partial(SpanModel[TransformerEncoder], ranker=manifest.ranker)))

    def save(self, folder: Path, *, bundled: bool = False) -> BertManifest:
        return BertManifest(ranker=self.model.ranker.settings, **save_model(self.model, folder, bundled=bundled))
