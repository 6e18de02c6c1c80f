"""What deep-coref's `model.json` holds."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from decontext.model_folder.manifest import ModelManifest
from decontext.networks.settings import Count, Dropout


@dataclass(frozen=True)
class PairSettings:
    """deep-coref's network."""

    glove: str | None = None  # a file of word vectors; by default the bundled word pieces
    word_size: Count = 50
    layers: Annotated[tuple[Count, ...], Field(min_length=1)] = (1000, 500, 500)
    dropout: Dropout = 0.5


@dataclass(frozen=True, kw_only=True)
class DeepManifest(ModelManifest):
    """Describes a deep-coref model."""

    network: PairSettings
    resolver: str = "deep-coref"
