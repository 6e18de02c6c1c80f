"""A training recipe: TOML, checked against these dataclasses."""

import tomllib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from decontext.corpora.document import Document, Unlabelled
from decontext.errors import DecontextError
from decontext.model_folder.folder import bundled_sizes, find_model
from decontext.networks.settings import Count
from decontext.resolvers.stored import StoredResolver
from decontext.resolvers.table import DEFAULT_RESOLVER, SPECS
from decontext.support.display import markdown_text

if TYPE_CHECKING:
    from decontext.training.loop import Task

RECIPE = "recipe.toml"  # its name in a model folder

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
    titled: Annotated[float, Field(ge=0, le=1)] = 0.0  # of its documents with title links, read under their title
    swapped: Annotated[float, Field(ge=0, le=1)] = 0.0  # of its documents, with their genders swapped


@dataclass(frozen=True)
class DevSettings:
    """The `[training]` table of a resolver without a network."""

    dev: str | None = None  # the corpus whose dev split is scored and sets the default confidence


@dataclass(frozen=True)
class TrainingSettings(DevSettings):
    """The `[training]` table of a network."""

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
    """The `[training]` table of a span model."""

    mention_weight: Weight = 0.5
    coarse_weight: Weight = 0.3
    tag_weight: Weight = 0.3
    needs_weight: Weight = 1.0
    bfloat16: bool = False  # run the encoder in mixed precision; the weights stay float32
    int8: bool = False  # on a CPU, multiply by the encoder's frozen weights in int8


@dataclass(frozen=True, kw_only=True)
class Recipe(ABC):
    """What every recipe has. Each resolver's own class, in `tasks/`, adds its settings."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    resolver: str
    corpora: Annotated[tuple[CorpusSettings, ...], Field(min_length=1)]
    description: str = ""  # for the model card
    training: DevSettings = field(default_factory=DevSettings)

    @abstractmethod
    def set_up(self, corpora: Sequence[Sequence[Document]]) -> tuple[StoredResolver, "Task[Any] | None"]:
        """Return the resolver to train and its task. A resolver without a network is finished, and has none."""

    @abstractmethod
    def differences(self) -> str:
        """Say, for the model card, how the model differs from its paper's."""

    def pretrained_encoder(self) -> str | None:
        """Name the transformer that training starts from, if there is one."""
        return None

    def foundation(self) -> str:
        """Say, for the model card, what was pretrained by others."""
        name = self.pretrained_encoder()
        return f"The encoder is {markdown_text(name)}, under its own licence. " if name else ""

    def start_folder(self) -> Path | None:
        """Find the model that training goes on from. event-coref can also start from bert-coref."""
        start = getattr(self.training, "start", None)
        return start and find_model("bert-coref" if start in bundled_sizes("bert-coref") else self.resolver, start)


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
        spec = SPECS.get(str(fields.get("resolver", DEFAULT_RESOLVER)))
        if spec is None:
            raise DecontextError(f"The recipe {path} is not valid. resolver: choose from {', '.join(SPECS)}.")
        return TypeAdapter(spec.recipe_class()).validate_python(fields)
    except tomllib.TOMLDecodeError as error:
        raise DecontextError(f"Cannot read the recipe {path}: {error}") from error
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        faults = faults.replace("Unexpected keyword argument", "no such setting")
        raise DecontextError(f"The recipe {path} is not valid. {faults}.") from error
