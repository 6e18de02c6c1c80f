"""The files of a model folder that several resolvers have in common. Everything is loaded strictly."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tokenizers import Tokenizer
from torch import Tensor

from decontext.errors import DecontextError
from decontext.model_folder.folder import FROZEN, SHARED_WORD_PIECES, TOKENIZER, VECTORS, VOCABULARY
from decontext.model_folder.weights import load_weights, save_weights
from decontext.networks.base import Network
from decontext.networks.encoders.bert import Bert
from decontext.networks.encoders.word_vectors import WordVectors, read_glove
from decontext.networks.inputs.windows import prepare_tokenizer
from decontext.support.files import sha256, write_text

if TYPE_CHECKING:
    from transformers import PreTrainedModel


def transformer_config(transformer: "PreTrainedModel | Bert") -> dict[str, Any]:
    if isinstance(transformer, Bert):
        return vars(transformer.config)
    return json.loads(transformer.config.to_json_string(use_diff=True))


def save_frozen(weights: dict[str, Tensor], tokenizer: Tokenizer, folder: Path, *, int8: bool = False) -> None:
    """Write a transformer's tokenizer and the weights that training leaves unchanged."""
    save_weights(folder / FROZEN, weights, int8=int8)
    write_text(folder / TOKENIZER, tokenizer.to_str())


def fill(network: Network, weights: dict[str, Tensor], folder: Path) -> None:
    try:
        network.load_state_dict(weights, strict=True, assign=True)
    except RuntimeError as error:
        raise DecontextError(f"The weights in {folder} do not fit its model.json: {str(error)[:300]}") from error
    network.eval()


def read_tokenizer(path: Path) -> Tokenizer:
    try:
        return prepare_tokenizer(Tokenizer.from_file(str(path)))
    except Exception as error:  # tokenizers raises nothing narrower
        raise DecontextError(f"Cannot read the tokenizer {path}: {error}") from error


def shared_hash() -> str:
    return sha256(SHARED_WORD_PIECES / FROZEN)


def check_shared(folder: Path, expected: str | None) -> None:
    if shared_hash() != expected:
        raise DecontextError(
            f"{folder} was trained on other word pieces than those in {SHARED_WORD_PIECES}. Reinstall decontext."
        )


def first_vectors(glove: str | None) -> WordVectors:
    """The vectors that a recipe names: a GloVe file's, or else the bundled word pieces."""
    if glove is not None:
        return read_glove(Path(glove).expanduser())
    (table,) = load_weights(SHARED_WORD_PIECES / FROZEN).values()
    return WordVectors(read_tokenizer(SHARED_WORD_PIECES / TOKENIZER), table)


def save_vectors(vectors: WordVectors, folder: Path, *, share: bool) -> str | None:
    """Returns the hash of the bundled word pieces, if they are to stand in for a copy."""
    if share:
        return shared_hash()
    save_weights(folder / VECTORS, {"table": vectors.table})
    write_text(folder / VOCABULARY, vectors.tokenizer.to_str())
    return None


def load_vectors(folder: Path, shared_sha256: str | None) -> WordVectors:
    if shared_sha256 is not None:
        check_shared(folder, shared_sha256)
        return first_vectors(None)
    return WordVectors(read_tokenizer(folder / VOCABULARY), load_weights(folder / VECTORS)["table"])
