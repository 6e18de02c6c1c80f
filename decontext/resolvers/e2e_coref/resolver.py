"""e2e-coref (Lee et al. 2018): span ranking over a BiLSTM."""

from dataclasses import astuple
from pathlib import Path

from decontext.model_folder import shared_files
from decontext.model_folder.folder import FROZEN, TOKENIZER, WEIGHTS
from decontext.model_folder.weights import load_weights, save_weights
from decontext.networks.encoders.bilstm import LstmEncoder
from decontext.networks.inputs.batch import SpecialIds
from decontext.networks.settings import EncoderSettings, LstmSettings, RankerSettings
from decontext.networks.span_ranking.model import SpanModel
from decontext.resolvers.e2e_coref.manifest import E2eManifest
from decontext.resolvers.windowed.resolver import SpanResolver

_NO_SPECIAL_IDS = SpecialIds(0, 0, 0)  # without a transformer, pieces only measure out the windows


class E2eResolver(SpanResolver[LstmEncoder]):
    """Builds, loads and saves the span model over a BiLSTM."""

    @classmethod
    def untrained(cls, settings: LstmSettings, ranker: RankerSettings) -> "E2eResolver":
        vectors = shared_files.first_vectors(settings.glove)
        if settings.context is None:
            return cls(SpanModel(LstmEncoder(settings, vectors, None), vectors.tokenizer, _NO_SPECIAL_IDS, ranker))
        from decontext.networks.encoders import huggingface

        context = EncoderSettings(settings.context)
        transformer = huggingface.fetch_transformer(context)
        huggingface.check_reach(transformer, context.name, settings.segment_pieces)
        return cls(
            SpanModel(LstmEncoder(settings, vectors, transformer), *huggingface.fetch_tokenizer(context), ranker)
        )

    @classmethod
    def load(cls, folder: Path, manifest: E2eManifest) -> "E2eResolver":
        weights, vectors = load_weights(folder / WEIGHTS), shared_files.load_vectors(folder, manifest.shared_sha256)
        transformer, tokenizer = None, vectors.tokenizer
        if manifest.transformer is not None:
            from decontext.networks.encoders.huggingface import empty_transformer

            transformer, tokenizer = (
                empty_transformer(manifest.transformer),
                shared_files.read_tokenizer(folder / TOKENIZER),
            )
            weights |= load_weights(folder / FROZEN)
        encoder = LstmEncoder(manifest.encoder, vectors, transformer)
        model = SpanModel(encoder, tokenizer, SpecialIds(*manifest.special_ids), manifest.ranker)
        shared_files.fill(model, weights, folder)
        return cls(model)

    def save(self, folder: Path, *, bundled: bool = False) -> E2eManifest:
        model, encoder, config = self.model, self.model.encoder, None
        save_weights(folder / WEIGHTS, model.tuned_weights(), int8=bundled)
        if encoder.context is not None:
            shared_files.save_frozen(model.frozen_weights(), model.tokenizer, folder, int8=bundled)
            config = shared_files.transformer_config(encoder.context.transformer)
        shared = shared_files.save_vectors(encoder.vectors, folder, share=bundled and encoder.settings.glove is None)
        return E2eManifest(
            encoder=encoder.settings,
            ranker=model.ranker.settings,
            transformer=config,
            special_ids=astuple(model.special),
            shared_sha256=shared,
        )
