"""The pretrained encoder under a bundled adapter: downloaded once, and checked against its hash at every load."""

import re
from pathlib import Path

from tokenizers import Tokenizer
from torch import Tensor

from decontext.errors import DecontextError, EncoderUnavailableError
from decontext.model_folder.folder import TOKENIZER
from decontext.model_folder.manifest import TransformerManifest
from decontext.model_folder.shared_files import read_tokenizer
from decontext.model_folder.weights import load_weights
from decontext.networks.settings import EncoderSettings
from decontext.support.files import sha256

PRETRAINED_WEIGHTS = "model.safetensors"


def load_pretrained(manifest: TransformerManifest) -> tuple[dict[str, Tensor], Tokenizer]:
    """Return the encoder's weights, under the names that they have in our network, and its tokenizer."""
    path = fetch_file(manifest.encoder, PRETRAINED_WEIGHTS)
    stored = path.resolve()
    # A folder of format 1 pins no hash, but the Hub's cache names a large file after its own.
    expected = manifest.encoder_sha256 or (stored.name if re.fullmatch(r"[0-9a-f]{64}", stored.name) else None)
    if expected and sha256(path) != expected:
        raise DecontextError(
            f"The weights of {manifest.encoder.name} are damaged. Delete {stored}, and they are downloaded again."
        )
    family = f"{manifest.transformer['model_type']}."
    weights = {f"encoder.transformer.{name.removeprefix(family)}": item for name, item in load_weights(path).items()}
    return weights, read_tokenizer(fetch_file(manifest.encoder, TOKENIZER))


def fetch_file(encoder: EncoderSettings, name: str) -> Path:
    """Find one of the encoder's files in its folder or the Hub's cache, or else download it."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if Path(encoder.name).is_dir():
        return Path(encoder.name, name)
    if isinstance(cached := try_to_load_from_cache(encoder.name, name, revision=encoder.revision), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(encoder.name, name, revision=encoder.revision))
    except Exception as error:  # the HTTP client's errors share no base class with the Hub's
        if getattr(error, "errno", None) and not isinstance(error, ConnectionError | TimeoutError):
            raise  # a full or read-only disk is no reason to use another model
        reason = str(error).strip().split("\n")[0]
        raise EncoderUnavailableError(f"Cannot download the encoder {encoder.name}: {reason}") from error
