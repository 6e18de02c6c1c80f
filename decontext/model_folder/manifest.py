"""What each resolver's `model.json` holds."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field

from decontext.networks.settings import (
    EncoderSettings,
    EventSettings,
    Inventory,
    LstmSettings,
    PairSettings,
    RankerSettings,
)


@dataclass(frozen=True, kw_only=True)
class _Common:
    min_confidence: dict[str, float] = field(default_factory=dict)  # by kind of edit
    shared_sha256: str | None = None  # of the bundled word pieces, where the folder has no copy of them


@dataclass(frozen=True)
class TransformerManifest(_Common):
    encoder: EncoderSettings
    ranker: RankerSettings
    transformer: dict[str, Any]  # the encoder's own configuration
    special_ids: tuple[int, int, int]
    # Where the tokenizer and the weights that training left unchanged are: here, in the bundled word pieces, or
    # with the pretrained encoder.
    frozen: Literal["folder", "shared", "encoder"] = "folder"


@dataclass(frozen=True)
class BertManifest(TransformerManifest):
    resolver: Literal["bert-coref"] = "bert-coref"


@dataclass(frozen=True, kw_only=True)
class EventManifest(TransformerManifest):
    events: EventSettings
    inventory: Inventory
    resolver: Literal["event-coref"] = "event-coref"


@dataclass(frozen=True)
class E2eManifest(_Common):
    encoder: LstmSettings
    ranker: RankerSettings
    transformer: dict[str, Any] | None  # the configuration of the frozen encoder in ELMo's place, if any
    special_ids: tuple[int, int, int]
    resolver: Literal["e2e-coref"] = "e2e-coref"


@dataclass(frozen=True)
class DeepManifest(_Common):
    network: PairSettings
    resolver: Literal["deep-coref"] = "deep-coref"


@dataclass(frozen=True)
class RuleManifest(_Common):
    precisions: dict[str, float]  # by "sieve" and by "sieve: case"
    resolver: Literal["rule-based"] = "rule-based"


Manifest = Annotated[
    BertManifest | E2eManifest | EventManifest | DeepManifest | RuleManifest, Field(discriminator="resolver")
]
