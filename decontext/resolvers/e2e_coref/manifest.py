"""What e2e-coref's `model.json` holds."""

from dataclasses import dataclass
from typing import Any

from decontext.model_folder.manifest import ModelManifest
from decontext.networks.settings import LstmSettings, RankerSettings


@dataclass(frozen=True, kw_only=True)
class E2eManifest(ModelManifest):
    """Describes an e2e-coref model."""

    encoder: LstmSettings
    ranker: RankerSettings
    transformer: dict[str, Any] | None  # the configuration of the frozen encoder in ELMo's place, if any
    special_ids: tuple[int, int, int]
    resolver: str = "e2e-coref"
