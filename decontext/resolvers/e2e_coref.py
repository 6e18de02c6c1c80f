"""e2e-coref (Lee et al. 2018): span ranking over a BiLSTM."""

from dataclasses import astuple, replace
from pathlib import Path

from decontext.networks.batch import SpecialIds
from decontext.networks.lstm import LstmEncoder
from decontext.networks.settings import EncoderSettings, LstmSettings, RankerSettings
from decontext.networks.span_model import SpanModel
from decontext.networks.weights import load_weights, save_weights
from decontext.resolvers import storage
from decontext.resolvers.folder import FROZEN, TOKENIZER, WEIGHTS
from decontext.resolvers.manifests import E2eManifest
from decontext.resolvers.span_ranking import SpanResolver

_NO_SPECIAL_IDS = SpecialIds(0, 0, 0)  # without a transformer, pieces only measure out the windows


class E2eCoref(SpanResolver[LstmEncoder]):
    @classmethod
    def untrained(cls, settings: LstmSettings, ranker: RankerSettings) -> "E2eCoref":
        vectors = storage.first_vectors(settings.glove)
        if settings.context is None:
            return cls(SpanModel(LstmEncoder(settings, vectors, None), vectors.tokenizer, _NO_SPECIAL_IDS, ranker))
        from decontext.networks import pretrained

        context = EncoderSettings(settings.context)
        transformer = pretrained.fetch_transformer(context)
        pretrained.check_reach(transformer, context.name, settings.segment_pieces)
        return cls(
            SpanModel(LstmEncoder(settings, vectors, transformer), *pretrained.fetch_tokenizer(context), ranker)
        )

    @classmethod
    def load(cls, folder: Path, manifest: E2eManifest) -> "E2eCoref":
        weights, vectors = load_weights(folder / WEIGHTS), storage.load_vectors(folder, manifest.shared_sha256)
        transformer, tokenizer = None, vectors.tokenizer
        if manifest.transformer is not None:
            from decontext.networks.pretrained import empty_transformer

            transformer, tokenizer = (
                empty_transformer(manifest.transformer),
                storage.read_tokenizer(folder / TOKENIZER),
            )
            weights |= load_weights(folder / FROZEN)
        encoder = LstmEncoder(manifest.encoder, vectors, transformer)
        model = SpanModel(encoder, tokenizer, SpecialIds(*manifest.special_ids), manifest.ranker)
        storage.fill(model, weights, folder)
        return cls(model)

    def save(self, folder: Path, *, bundled: bool = False) -> E2eManifest:
        model, encoder, config = self.model, self.model.encoder, None
        save_weights(folder / WEIGHTS, model.tuned_weights(), int8=bundled)
        if encoder.context is not None:
            storage.save_frozen(model.frozen_weights(), model.tokenizer, folder, int8=bundled)
            config = storage.transformer_config(encoder.context.transformer)
        shared = storage.save_vectors(encoder.vectors, folder, share=bundled and encoder.settings.glove is None)
        manifest = E2eManifest(encoder.settings, model.ranker.settings, config, astuple(model.special))
        return replace(manifest, shared_sha256=shared)
