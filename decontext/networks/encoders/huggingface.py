"""Everything that touches the transformers library."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel
from transformers.utils import logging

from decontext.errors import DecontextError, EncoderUnavailableError
from decontext.networks.inputs.batch import SpecialIds
from decontext.networks.inputs.windows import prepare_tokenizer
from decontext.networks.settings import EncoderSettings


def fetch_transformer(settings: EncoderSettings) -> PreTrainedModel:
    """Load the named encoder's kept layers from the Hub, its cache or a folder."""
    with _fetching(settings):
        config = _cache_first(AutoConfig.from_pretrained, settings)
        if settings.layers is not None:
            config.num_hidden_layers = min(settings.layers, config.num_hidden_layers)
        # Attention dropout would rule out the fused attention kernel on a CPU.
        for name, value in (("hidden_dropout_prob", settings.dropout), ("attention_probs_dropout_prob", 0.0)):
            if hasattr(config, name):
                setattr(config, name, value)
        return _without_pooler(_cache_first(AutoModel.from_pretrained, settings, config=config, dtype=torch.float32))


def fetch_config(settings: EncoderSettings) -> dict[str, Any]:
    with _fetching(settings):
        return _cache_first(AutoConfig.from_pretrained, settings).to_dict()


def fetch_tokenizer(settings: EncoderSettings, **options: Any) -> tuple[Tokenizer, SpecialIds]:
    """Load the named encoder's tokenizer, set up to leave a text of any length whole."""
    with _fetching(settings):
        wrapper = _cache_first(_load_tokenizer, settings, **options)
    ids = (wrapper.cls_token_id, wrapper.sep_token_id, wrapper.pad_token_id)
    if None in ids or not wrapper.is_fast:
        raise DecontextError(
            f"{settings.name} has no fast BERT-style tokenizer. Name an encoder such as roberta-base."
        )
    return prepare_tokenizer(wrapper.backend_tokenizer), SpecialIds(*ids)


def fetch_sentence_encoder(name: str, device: torch.device) -> Any:
    """A sentence-transformers model, from the Hub, its cache or a folder."""
    from sentence_transformers import SentenceTransformer

    with _fetching(settings := EncoderSettings(name)):
        return _cache_first(SentenceTransformer, settings, device=str(device))


def check_reach(transformer: PreTrainedModel, name: str, segment_pieces: int) -> None:
    if segment_pieces > (reach := getattr(transformer.config, "max_position_embeddings", math.inf)):
        raise DecontextError(f"{name} has only {reach} positions. Lower segment_pieces in the recipe.")


def empty_transformer(config: dict[str, Any]) -> PreTrainedModel:
    """Build an encoder whose weights are yet to be loaded."""
    return _without_pooler(AutoModel.from_config(AutoConfig.for_model(**config), dtype=torch.float32))


def _without_pooler(model: PreTrainedModel) -> PreTrainedModel:
    if getattr(model, "pooler", None) is not None:
        model.pooler = None  # type: ignore[assignment]
    return model


def _load_tokenizer(name: str, **options: Any) -> Any:
    """Given a config but no vocabulary, transformers quietly builds a tokenizer that knows no word."""
    wrapper = AutoTokenizer.from_pretrained(name, **options)
    if len(wrapper) <= len(wrapper.all_special_ids):
        raise OSError("its tokenizer's vocabulary is missing")
    return wrapper


def _cache_first(load: Callable[..., Any], settings: EncoderSettings, **options: Any) -> Any:
    """Ask the Hub only for what is not on disk, so that a machine with a warm cache never waits on the network."""
    try:
        return load(settings.name, revision=settings.revision, local_files_only=True, **options)
    except (OSError, ValueError):
        return load(settings.name, revision=settings.revision, **options)


@contextmanager
def _fetching(settings: EncoderSettings) -> Iterator[None]:
    """Silence the report on weights that we leave out on purpose, and explain a failed download."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # the HTTP client's errors share no base class with transformers' own
        reason = str(error).strip().split("\n")[0]
        raise EncoderUnavailableError(f"Cannot load the encoder {settings.name}: {reason}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
