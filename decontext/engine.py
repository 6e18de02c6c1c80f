"""Texts in, results out: the path that the Python API, the commands and the scorer share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast, get_args

from decontext.errors import DecontextError
from decontext.lexicon import THIRD_PERSON
from decontext.markup.view import Markup, View
from decontext.resolution import Chain, Mention, Resolution, Tagger
from decontext.resolvers.given import parse_clusters
from decontext.resolvers.registry import Loaded, Request, check_request, load_resolver, load_tagger
from decontext.rewriting.edits import Edit, apply_edits
from decontext.rewriting.kinds import Mode, same_for_all
from decontext.rewriting.plan import MAX_WORDS, Rules, plan_edits


@dataclass(frozen=True)
class Settings:
    """Everything but the model's weights that decides a text's result."""

    resolver: str = "bert-coref"
    mode: Mode = "pronoun"
    model: str | None = None
    min_confidence: float | None = None
    verbatim: bool = False
    max_words: int = MAX_WORDS
    markup: str = "auto"
    spacy_model: str | None = None
    full_precision: bool = False

    def __post_init__(self) -> None:
        check_request(self.request("auto"))
        for name, allowed in (("mode", get_args(Mode)), ("markup", ("auto", *get_args(Markup)))):
            if getattr(self, name) not in allowed:
                raise DecontextError(f"There is no {name} {getattr(self, name)!r}. Choose from {', '.join(allowed)}.")
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise DecontextError(f"The minimum confidence must be from 0 to 1, not {self.min_confidence}.")
        if self.max_words < 1:
            raise DecontextError(f"The most words to paste must be 1 or more, not {self.max_words}.")

    def request(self, device: str) -> Request:
        return Request(self.resolver, self.model, device, self.spacy_model, self.full_precision)

    @property
    def known_markup(self) -> Markup | None:
        """None: it is told from each text."""
        return None if self.markup == "auto" else cast(Markup, self.markup)


@dataclass(frozen=True)
class Result:
    """A rewritten text. The offsets of `edits` and `chains` are into the original."""

    text: str
    edits: tuple[Edit, ...]
    chains: tuple[Chain, ...]


@dataclass(frozen=True)
class Reading:
    """A text with its chains and tokens, in visible offsets."""

    view: View
    resolution: Resolution
    source_chains: tuple[Chain, ...]

    @classmethod
    def of(cls, view: View, resolution: Resolution) -> "Reading":
        return cls(view, resolution, _moved(resolution.chains, view.to_source))

    def rewrite(self, rules: Rules) -> Result:
        edits = plan_edits(self.view, self.resolution, rules)
        return Result(apply_edits(self.view.source, edits), edits, self.source_chains)

    def resolved_mentions(self) -> tuple[int, int]:
        """How many mentions have an antecedent, and how many of those are third-person pronouns."""
        linked = [mention for chain in self.resolution.chains for mention in chain.mentions[1:]]
        return len(linked), sum(
            self.view.text[mention.start : mention.end].lower() in THIRD_PERSON for mention in linked
        )


class Engine:
    """A loaded resolver with the settings to rewrite by."""

    def __init__(self, settings: Settings, device: str = "auto", loaded: Loaded | None = None) -> None:
        self.settings, self.device = settings, device
        self.loaded = loaded or load_resolver(settings.request(device))
        fixed = settings.min_confidence
        thresholds = self.loaded.min_confidence if fixed is None else same_for_all(fixed)
        self.rules = Rules(
            mode=settings.mode, verbatim=settings.verbatim, min_confidence=thresholds, max_words=settings.max_words
        )

    @cached_property
    def tagger(self) -> Tagger:
        return load_tagger(self.device)

    def read(self, views: Sequence[View], clusters: Sequence[Any] = ()) -> list[Reading]:
        """Resolve a batch. `clusters` has an entry per view for the resolver `given`, and is otherwise unused."""
        prose = [view.prose() for view in views]
        if self.loaded.resolver is None:
            in_source = [parse_clusters(given, view.source) for view, given in zip(views, clusters, strict=True)]
            readings = [
                Reading(view, Resolution(_moved(chains, view.to_visible)), chains)
                for view, chains in zip(views, in_source, strict=True)
            ]
        else:
            resolutions = list(self.loaded.resolver.resolve(prose))
            _check(resolutions, prose)
            readings = list(map(Reading.of, views, resolutions))
        found = [reading.resolution for reading in readings]
        untagged = [index for index, resolution in enumerate(found) if resolution.tokens is None and resolution.chains]
        if untagged:
            for index, tokens in zip(untagged, self.tagger.tag([prose[index] for index in untagged]), strict=True):
                readings[index] = replace(readings[index], resolution=replace(found[index], tokens=tokens))
        return readings


def _moved(chains: Sequence[Chain], move: Callable[[int, int], tuple[int, int]]) -> tuple[Chain, ...]:
    def moved(mention: Mention) -> Mention:
        return Mention(*move(mention.start, mention.end), mention.antecedent, mention.confidence, mention.label)

    return tuple(Chain(tuple(map(moved, chain.mentions)), chain.kind) for chain in chains)


def _check(resolutions: Sequence[Resolution], texts: Sequence[str]) -> None:
    """Another package's resolver must not shift results between texts or point outside one."""
    if len(resolutions) != len(texts):
        raise DecontextError(f"The resolver returned {len(resolutions)} results for {len(texts)} texts.")
    for resolution, text in zip(resolutions, texts, strict=True):
        for mention in (mention for chain in resolution.chains for mention in chain.mentions):
            if not 0 <= mention.start < mention.end <= len(text):
                raise DecontextError(
                    f"The resolver returned the span {mention.start}:{mention.end}, which is outside the text."
                )
