"""`model.json`, which describes a model folder. Each resolver adds its own fields."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from decontext.errors import DecontextError
from decontext.model_folder.folder import MANIFEST
from decontext.networks.settings import EncoderSettings, RankerSettings
from decontext.support.files import write_text

FORMAT_VERSION = 2  # version 1 lacks `encoder_sha256` and bert-coref's `needs`


@dataclass(frozen=True, kw_only=True)
class ModelManifest:
    """The fields that every model has."""

    resolver: str
    min_confidence: dict[str, float] = field(default_factory=dict)  # by kind of edit
    shared_sha256: str | None = None  # of the bundled word pieces, where the folder has no copy of them


@dataclass(frozen=True, kw_only=True)
class TransformerManifest(ModelManifest):
    """The fields of a span model over a transformer."""

    encoder: EncoderSettings
    ranker: RankerSettings
    transformer: dict[str, Any]  # the encoder's own configuration
    special_ids: tuple[int, int, int]
    # Where the tokenizer and the weights that training left unchanged are: here, in the bundled word pieces, or
    # with the pretrained encoder.
    frozen: Literal["folder", "shared", "encoder"] = "folder"
    encoder_sha256: str | None = None  # of the pretrained encoder's weights, where they are fetched


def parse_manifest(folder: Path, class_of: Callable[[str], type[ModelManifest]]) -> ModelManifest:
    """Read and check a folder's manifest. `class_of` gives the class of manifest that a resolver has."""
    path = folder / MANIFEST
    try:
        fields = json.loads(path.read_text(encoding="utf-8-sig"))
        if fields["format_version"] > FORMAT_VERSION:
            raise DecontextError(f"The model in {folder} was written by a newer decontext. Upgrade to use it.")
        return TypeAdapter(class_of(fields["resolver"])).validate_python(fields)
    except FileNotFoundError:
        raise DecontextError(f"{folder} has no {MANIFEST}. Name a folder that `decontext train` finished.") from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DecontextError(f"{path} does not describe a model: {error}") from error


def write_manifest(folder: Path, manifest: ModelManifest) -> None:
    write_text(folder / MANIFEST, json.dumps({"format_version": FORMAT_VERSION, **asdict(manifest)}, indent=2) + "\n")
