"""bert-coref (Joshi et al. 2019, 2020): span ranking over a transformer."""

from pathlib import Path

from tokenizers import Tokenizer

from decontext.model_folder.transformer import fetch_parts, load_model, save_model
from decontext.networks.encoders.transformer import TransformerEncoder
from decontext.networks.inputs.batch import SpecialIds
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
        def build(
            encoder: TransformerEncoder, tokenizer: Tokenizer, special: SpecialIds
        ) -> SpanModel[TransformerEncoder]:
            model = SpanModel(encoder, tokenizer, special, manifest.ranker)
            if manifest.needs:
                model.add_needs_head()
            return model

        return cls(load_model(folder, manifest, build))

    def save(self, folder: Path, *, bundled: bool = False) -> BertManifest:
        fields = save_model(self.model, folder, bundled=bundled)
        return BertManifest(ranker=self.model.ranker.settings, needs=self.model.needs is not None, **fields)
