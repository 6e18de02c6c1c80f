"""A training recipe: TOML, checked against these dataclasses."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from decontext.corpora.document import Unlabelled
from decontext.errors import DecontextError
from decontext.networks.settings import (
    Count,
    EncoderSettings,
    EventSettings,
    LstmSettings,
    PairSettings,
    RankerSettings,
)

Share = Annotated[float, Field(ge=0, lt=1)]
Weight = Annotated[float, Field(ge=0)]


@dataclass(frozen=True)
class CorpusSettings:
    """One corpus: the file `<name>.train.*` in the data folder."""

    name: str
    credit: str = ""  # for the model card
    share: Annotated[float, Field(gt=0)] = 1.0  # of its examples, drawn anew each epoch; over 1 repeats them
    densest: Annotated[float, Field(gt=0, le=1)] = 1.0  # keep this share of its documents, the richest in pronouns
    skip_genres: tuple[str, ...] = ()
    unlabelled: tuple[Unlabelled, ...] = ()  # kinds of mention that the loss leaves out
    ignore: tuple[Literal["chains", "entity_types", "triggers"], ...] = ()  # labels not to learn from
    window_pieces: Annotated[int, Field(ge=16)] | None = None


@dataclass(frozen=True)
class DevSettings:
    dev: str | None = None  # the corpus whose dev split is scored and sets the default confidence


@dataclass(frozen=True)
class TrainingSettings(DevSettings):
    start: str | None = None  # a bundled size, a model folder or a Hub id whose weights training goes on from
    seed: Annotated[int, Field(ge=0)] = 0
    epochs: Count = 1
    batch_pieces: Count = 1  # a step always holds at least one example
    head_rate: Annotated[float, Field(gt=0)] = 3e-4  # for all that is not pretrained
    encoder_rate: Weight = 5e-5
    warmup: Share = 0.03
    weight_decay: Weight = 0.01
    clip: Annotated[float, Field(gt=0)] = 1.0
    checkpoint_steps: Count = 200
    dev_steps: Count = 4000


@dataclass(frozen=True)
class SpanTrainingSettings(TrainingSettings):
    mention_weight: Weight = 0.5
    coarse_weight: Weight = 0.3
    tag_weight: Weight = 0.3
    bfloat16: bool = False  # run the encoder in mixed precision; the weights stay float32
    int8: bool = False  # on a CPU, multiply by the encoder's frozen weights in int8


@dataclass(frozen=True)
class ObjectiveSettings:
    """deep-coref's objectives, in the order in which they are used."""

    all_pairs: Share = 0.1  # of the steps
    top_pairs: Share = 0.1
    rescaling: Literal["slack", "reward"] = "slack"  # how the ranking objective prices a mistake
    false_new: Weight = 0.8  # slack rescaling's costs, beside 1 for a wrong link
    false_anaphor: Weight = 0.4

    def __post_init__(self) -> None:
        if self.all_pairs + self.top_pairs >= 1:
            raise ValueError("all_pairs and top_pairs leave no steps for ranking")


@dataclass(frozen=True)
class EventLossSettings:
    """The weights of event-coref's tasks (equation 6) and the costs of its mistakes (equations 7 and 8)."""

    link_weight: Weight = 1.0
    type_weight: Weight = 1.0
    entity_weight: Weight = 1.0
    wrong_link: Weight = 1.0
    false_new: Weight = 1.0
    false_anaphor: Weight = 0.5
    false_mention: Weight = 0.5
    missed_mention: Weight = 1.0
    wrong_type: Weight = 0.2
    entity_links: Literal["margin", "likelihood"] = "margin"  # the second is bert-coref's, and gives probabilities


@dataclass(frozen=True, kw_only=True)
class _Common:
    __pydantic_config__ = ConfigDict(extra="forbid")

    corpora: Annotated[tuple[CorpusSettings, ...], Field(min_length=1)]
    description: str = ""  # for the model card


@dataclass(frozen=True)
class BertRecipe(_Common):
    encoder: EncoderSettings
    ranker: RankerSettings = field(default_factory=RankerSettings)
    training: SpanTrainingSettings = field(default_factory=SpanTrainingSettings)
    resolver: Literal["bert-coref"] = "bert-coref"


@dataclass(frozen=True)
class E2eRecipe(_Common):
    encoder: LstmSettings = field(default_factory=LstmSettings)
    ranker: RankerSettings = field(default_factory=RankerSettings)
    training: SpanTrainingSettings = field(default_factory=SpanTrainingSettings)
    resolver: Literal["e2e-coref"] = "e2e-coref"


@dataclass(frozen=True)
class EventRecipe(_Common):
    encoder: EncoderSettings
    ranker: RankerSettings = field(default_factory=RankerSettings)
    events: EventSettings = field(default_factory=EventSettings)
    loss: EventLossSettings = field(default_factory=EventLossSettings)
    training: SpanTrainingSettings = field(default_factory=SpanTrainingSettings)
    resolver: Literal["event-coref"] = "event-coref"


@dataclass(frozen=True)
class DeepRecipe(_Common):
    network: PairSettings = field(default_factory=PairSettings)
    objective: ObjectiveSettings = field(default_factory=ObjectiveSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)
    resolver: Literal["deep-coref"] = "deep-coref"


@dataclass(frozen=True)
class RuleRecipe(_Common):
    training: DevSettings = field(default_factory=DevSettings)
    resolver: Literal["rule-based"] = "rule-based"


NeuralRecipe = BertRecipe | E2eRecipe | EventRecipe | DeepRecipe
Recipe = NeuralRecipe | RuleRecipe
_RECIPES: dict[str, type[Recipe]] = {kind.resolver: kind for kind in get_args(Recipe)}


def read_recipe(path: Path) -> Recipe:
    return parse_recipe(recipe_text(path), path)


def recipe_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise DecontextError(f"Cannot read the recipe {path}: {error}") from error


def parse_recipe(text: str, path: Path) -> Recipe:
    try:
        fields = tomllib.loads(text)
        kind = _RECIPES.get(str(fields.get("resolver", BertRecipe.resolver)))
        if kind is None:
            raise DecontextError(f"The recipe {path} is not valid. resolver: choose from {', '.join(_RECIPES)}.")
        return TypeAdapter(kind).validate_python(fields)
    except tomllib.TOMLDecodeError as error:
        raise DecontextError(f"Cannot read the recipe {path}: {error}") from error
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        faults = faults.replace("Unexpected keyword argument", "no such setting")
        raise DecontextError(f"The recipe {path} is not valid. {faults}.") from error
