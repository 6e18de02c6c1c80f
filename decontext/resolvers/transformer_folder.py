"""The model folder of a network over a transformer."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import Any, TypeVar

from tokenizers import Tokenizer

from decontext.files import sha256
from decontext.networks import pretrained
from decontext.networks.batch import SpecialIds
from decontext.networks.encoder import TransformerEncoder
from decontext.networks.settings import EncoderSettings
from decontext.networks.span_model import WindowModel
from decontext.networks.weights import load_weights, save_weights
from decontext.resolvers import storage
from decontext.resolvers.folder import FROZEN, SHARED_WORD_PIECES, TOKENIZER, WEIGHTS
from decontext.resolvers.manifests import TransformerManifest

Model = TypeVar("Model", bound=WindowModel[TransformerEncoder])


def fetch_parts(settings: EncoderSettings) -> tuple[TransformerEncoder, Tokenizer, SpecialIds]:
    transformer = pretrained.fetch_transformer(settings)
    pretrained.check_reach(transformer, settings.name, settings.segment_pieces)
    return TransformerEncoder(transformer, settings), *pretrained.fetch_tokenizer(settings)


def load_model(
    folder: Path, manifest: TransformerManifest, build: Callable[[TransformerEncoder, Tokenizer, SpecialIds], Model]
) -> Model:
    weights = load_weights(folder / WEIGHTS)
    if manifest.frozen == "encoder":
        model = build(*fetch_parts(manifest.encoder))
        weights |= model.frozen_weights()
    else:
        home = SHARED_WORD_PIECES if manifest.frozen == "shared" else folder
        weights |= load_weights(home / FROZEN)
        encoder = TransformerEncoder(pretrained.empty_transformer(manifest.transformer), manifest.encoder)
        model = build(encoder, storage.read_tokenizer(home / TOKENIZER), SpecialIds(*manifest.special_ids))
        if manifest.frozen == "shared":
            storage.check_shared(folder, manifest.shared_sha256)
            weights |= {name: weights[_as_shared(name)] for name in model.frozen_weights()}
    storage.fill(model, weights, folder)
    return model


def save_model(model: WindowModel[TransformerEncoder], folder: Path, *, bundled: bool) -> dict[str, Any]:
    """Returns the manifest's fields on the encoder.

    A bundled model is int8, and leaves its frozen weights to the Hub or to the shared word pieces.
    """
    encoder = model.encoder
    save_weights(folder / WEIGHTS, model.tuned_weights(), int8=bundled)
    config = storage.transformer_config(encoder.transformer)
    fields = {"encoder": encoder.settings, "transformer": config, "special_ids": astuple(model.special)}
    if not bundled:
        storage.save_frozen(model.frozen_weights(), model.tokenizer, folder)
        return fields
    if encoder.settings.adapter_rank:
        return fields | {"frozen": "encoder"}
    frozen = {_as_shared(name): weight for name, weight in model.frozen_weights().items()}
    with tempfile.TemporaryDirectory() as scratch:
        storage.save_frozen(frozen, model.tokenizer, Path(scratch), int8=True)
        if not (SHARED_WORD_PIECES / FROZEN).exists():
            shutil.copytree(scratch, SHARED_WORD_PIECES, dirs_exist_ok=True)
        # Loading checks this hash, so a model that froze anything else cannot be bundled unnoticed.
        return fields | {"frozen": "shared", "shared_sha256": sha256(Path(scratch) / FROZEN)}


def _as_shared(name: str) -> str:
    """A second encoder has the same word pieces as the first."""
    return name.removeprefix("event_")
