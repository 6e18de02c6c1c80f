"""The settings of a rewriter, with their defaults. The commands read the defaults here, so it imports little."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from decontext.errors import DecontextError
from decontext.resolvers.table import DEFAULT_RESOLVER, GIVEN, PARSING, SPECS, STANZA

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

Mode = Literal["pronoun", "coreference"]
Context = Literal["none", "title"]
Scope = Literal["all", "sentence"]
MarkupSetting = Literal["auto", "text", "html", "markdown"]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything but the model's weights that decides a text's result. The flags of `decontext run` explain each."""

    resolver: str = DEFAULT_RESOLVER
    mode: Mode = "pronoun"
    model: str | None = None
    min_confidence: float | None = None
    verbatim: bool = False
    max_words: int = 12
    markup: MarkupSetting = "auto"
    spacy_model: str | None = None
    full_precision: bool = False
    context: Context | None = None  # None becomes "title" with `chunk_words`, and otherwise "none"
    scope: Scope = "all"
    chunk_words: int | None = None

    def __post_init__(self) -> None:
        if self.context is None:
            object.__setattr__(self, "context", "none" if self.chunk_words is None else "title")
        choices = {
            "resolver": (*SPECS, STANZA, GIVEN, *plugins().names),
            "mode": get_args(Mode),
            "markup": get_args(MarkupSetting),
            "context": get_args(Context),
            "scope": get_args(Scope),
        }
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise DecontextError(f"There is no {name} {getattr(self, name)!r}. Choose from {', '.join(allowed)}.")
        if self.spacy_model is not None and self.resolver not in PARSING:
            raise DecontextError(f"Only {', '.join(PARSING)} use a parser. Leave out --spacy-model.")
        if self.model is not None and self.takes_clusters:
            raise DecontextError("The resolver `given` takes its chains from the input. Leave out --model.")
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise DecontextError(f"The minimum confidence must be from 0 to 1, not {self.min_confidence}.")
        if self.max_words < 1:
            raise DecontextError(f"The most words to paste must be 1 or more, not {self.max_words}.")
        if self.chunk_words is not None and self.chunk_words < 1:
            raise DecontextError(f"The most words in a chunk must be 1 or more, not {self.chunk_words}.")

    @property
    def takes_clusters(self) -> bool:
        """Whether each text must come with its chains."""
        return self.resolver == GIVEN


def plugins() -> "EntryPoints":
    """Return the resolvers that other installed packages add."""
    from importlib.metadata import entry_points

    return entry_points(group="decontext.resolvers")
