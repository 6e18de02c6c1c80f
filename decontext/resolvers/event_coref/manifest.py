"""What event-coref's `model.json` holds."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from decontext.model_folder.manifest import TransformerManifest
from decontext.networks.settings import Count

Dependency = Literal["none", "gold-feature", "predicted-feature", "hard-constraint", "soft-constraint"]


@dataclass(frozen=True)
class EventSettings:
    """Which of Lu and Ng's (2021) variants event-coref is."""

    dependency: Dependency = "soft-constraint"  # how subtypes bear on event coreference
    entities: Literal["none", "independent", "joint"] = "joint"  # independent: with an encoder of its own
    entity_use: Literal["features", "constraint"] = "features"
    trigger_width: Count = 10
    subtype_penalty: Annotated[float, Field(ge=0)] = 0.5  # the soft constraint's weights, γ1 and γ2
    none_penalty: Annotated[float, Field(ge=0)] = 0.5
    # Outside training, a link gains this if its triggers share a stem and loses it if not. An encoder learns a small
    # corpus's chains by heart, and so comes to trust the stem too little.
    stem_prior: Annotated[float, Field(ge=0)] = 0.0


@dataclass(frozen=True)
class Inventory:
    """The labels of the training data. Their order is part of the weights' format."""

    subtypes: tuple[str, ...]
    entity_types: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class EventManifest(TransformerManifest):
    """Describes an event-coref model."""

    events: EventSettings
    inventory: Inventory
    resolver: str = "event-coref"
