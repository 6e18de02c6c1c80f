"""The model folder of a network over a transformer."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import Any, TypeVar

from tokenizers import Tokenizer

from decontext.model_folder import shared_files
from decontext.model_folder.folder import FROZEN, SHARED_WORD_PIECES, TOKENIZER, WEIGHTS
from decontext.model_folder.manifest import TransformerManifest
from decontext.model_folder.pretrained import PRETRAINED_WEIGHTS, fetch_file, load_pretrained
from decontext.model_folder.weights import load_weights, save_weights
from decontext.networks.encoders.bert import Bert, is_plain_bert
from decontext.networks.encoders.transformer import TransformerEncoder
from decontext.networks.inputs.batch import SpecialIds
from decontext.networks.settings import EncoderSettings
from decontext.networks.span_ranking.model import WindowModel
from decontext.support.files import sha256

Model = TypeVar("Model", bound=WindowModel[TransformerEncoder])


def fetch_parts(settings: EncoderSettings) -> tuple[TransformerEncoder, Tokenizer, SpecialIds]:
    from decontext.networks.encoders import huggingface  # slow to import

    transformer = huggingface.fetch_transformer(settings)
    huggingface.check_reach(transformer, settings.name, settings.segment_pieces)
    return TransformerEncoder(transformer, settings), *huggingface.fetch_tokenizer(settings)


def load_model(
    folder: Path, manifest: TransformerManifest, build: Callable[[TransformerEncoder, Tokenizer, SpecialIds], Model]
) -> Model:
    weights = load_weights(folder / WEIGHTS)
    if manifest.frozen == "shared":
        shared_files.check_shared(folder, manifest.shared_sha256)
    if manifest.frozen == "encoder":
        frozen, tokenizer = load_pretrained(manifest)
    else:
        home = SHARED_WORD_PIECES if manifest.frozen == "shared" else folder
        frozen, tokenizer = load_weights(home / FROZEN), shared_files.read_tokenizer(home / TOKENIZER)
    encoder = TransformerEncoder(_empty_transformer(manifest.transformer), manifest.encoder)
    model = build(encoder, tokenizer, SpecialIds(*manifest.special_ids))
    if manifest.frozen != "folder":
        frozen = {name: frozen[shared] for name in model.frozen_weights() if (shared := _as_shared(name)) in frozen}
    shared_files.fill(model, weights | frozen, folder)
    return model


def _empty_transformer(config: dict[str, Any]) -> Any:
    if is_plain_bert(config):
        return Bert(config)
    from decontext.networks.encoders.huggingface import empty_transformer

    return empty_transformer(config)


def save_model(model: WindowModel[TransformerEncoder], folder: Path, *, bundled: bool) -> dict[str, Any]:
    """Write the model's files, and return the manifest's fields on the encoder.

    A bundled model is int8, and leaves its frozen weights to the Hub or to the shared word pieces.
    """
    encoder = model.encoder
    save_weights(folder / WEIGHTS, model.tuned_weights(), int8=bundled)
    config = shared_files.transformer_config(encoder.transformer)
    fields = {"encoder": encoder.settings, "transformer": config, "special_ids": astuple(model.special)}
    if not bundled:
        shared_files.save_frozen(model.frozen_weights(), model.tokenizer, folder)
        return fields
    if encoder.settings.adapter_rank:
        return fields | {
            "frozen": "encoder",
            "encoder_sha256": sha256(fetch_file(encoder.settings, PRETRAINED_WEIGHTS)),
        }
    frozen = {_as_shared(name): weight for name, weight in model.frozen_weights().items()}
    with tempfile.TemporaryDirectory() as scratch:
        shared_files.save_frozen(frozen, model.tokenizer, Path(scratch), int8=True)
        if not (SHARED_WORD_PIECES / FROZEN).exists():
            shutil.copytree(scratch, SHARED_WORD_PIECES, dirs_exist_ok=True)
        # Loading checks this hash, so a model that froze anything else cannot be bundled unnoticed.
        return fields | {"frozen": "shared", "shared_sha256": sha256(Path(scratch) / FROZEN)}


def _as_shared(name: str) -> str:
    """A second encoder has the same word pieces as the first."""
    return name.removeprefix("event_")
