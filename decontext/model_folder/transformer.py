"""The model folder of a network over a transformer."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from tokenizers import Tokenizer
from torch import Tensor

from decontext.model_folder import shared_files
from decontext.model_folder.folder import FROZEN, SHARED_WORD_PIECES, TOKENIZER, WEIGHTS
from decontext.model_folder.manifest import TransformerManifest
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
        frozen, tokenizer = _pretrained(manifest)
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


def _pretrained(manifest: TransformerManifest) -> tuple[dict[str, Tensor], Tokenizer]:
    """Straight from the Hub's cache where it has the files. Or else through transformers, which fetches them."""
    from huggingface_hub import try_to_load_from_cache

    settings, prefix = manifest.encoder, "encoder.transformer."
    if settings.revision and is_plain_bert(manifest.transformer) and not Path(settings.name).is_dir():
        cached = partial(try_to_load_from_cache, settings.name, revision=settings.revision)
        if isinstance(path := cached("model.safetensors"), str) and isinstance(pieces := cached(TOKENIZER), str):
            family = f"{manifest.transformer['model_type']}."
            weights = {prefix + name.removeprefix(family): item for name, item in load_weights(Path(path)).items()}
            # Older checkpoints name this otherwise, and others hold half precision.
            if (norm := weights.get(f"{prefix}embeddings.LayerNorm.weight")) is not None and norm.element_size() == 4:
                return weights, shared_files.read_tokenizer(Path(pieces))
    encoder, tokenizer, _ = fetch_parts(settings)
    return encoder.state_dict(prefix="encoder."), tokenizer


def save_model(model: WindowModel[TransformerEncoder], folder: Path, *, bundled: bool) -> dict[str, Any]:
    """Returns the manifest's fields on the encoder.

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
        return fields | {"frozen": "encoder"}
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
