"""Resolvers by name: our own, and those that other packages add through an entry point."""

import hashlib
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import entry_points
from pathlib import Path

from decontext.errors import DecontextError, EncoderUnavailableError
from decontext.model_folder.folder import ALLENNLP_FILES, find_model, is_allennlp, model_hash, read_manifest
from decontext.resolution import Resolver, Tagger
from decontext.resolvers.loading import PARSING, load_folder
from decontext.support.files import sha256

ENTRY_POINT_GROUP = "decontext.resolvers"
GIVEN, STANZA = "given", "stanza"
DEFAULT_MODELS = {"bert-coref": "base"} | dict.fromkeys(
    ("rule-based", "deep-coref", "e2e-coref", "event-coref"), "default"
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    resolver: str
    model: str | None = None
    device: str = "auto"
    spacy_model: str | None = None
    full_precision: bool = False


@dataclass(frozen=True)
class Loaded:
    """A resolver with what a run records about it."""

    resolver: Resolver | None  # None: chains come with the input
    model: str | None = None
    model_hash: str | None = None
    min_confidence: Mapping[str, float] = field(default_factory=dict)
    fallback_from: str | None = None  # the model that could not be fetched
    folder: Path | None = None  # where the model is one of ours


def _load_stored(request: Request) -> Loaded:
    name = request.model or DEFAULT_MODELS[request.resolver]
    folder = find_model(request.resolver, name)
    if is_allennlp(folder):
        return _load_allennlp(folder, request)
    manifest, content, parser = read_manifest(folder), model_hash(folder), None
    if manifest.resolver != request.resolver:
        raise DecontextError(f"{name} is a model for {manifest.resolver}. Add --resolver {manifest.resolver}.")
    if request.resolver in PARSING:
        from decontext.syntax.parser import Parser
        from decontext.syntax.word_lists import WORD_LISTS

        parser = Parser(request.spacy_model)
        content = hashlib.sha256((content + parser.content_hash() + sha256(WORD_LISTS)).encode()).hexdigest()
    try:
        resolver = load_folder(folder, manifest, parser)
    except EncoderUnavailableError as error:
        if request.model is not None or request.resolver != "bert-coref":
            advice = "Connect to the Hub once, or use --model small, which is bundled."
            raise DecontextError(f"{error}\n{advice}") from error
        _log.warning("Using the bundled model `small`, which is less accurate than `base`. %s", error)
        return replace(_load_stored(replace(request, model="small")), fallback_from=name)
    resolver.prepare(request.device, full_precision=request.full_precision)
    return Loaded(resolver, name, content, manifest.min_confidence, folder=folder)


def _load_allennlp(path: Path, request: Request) -> Loaded:
    from decontext.resolvers.allennlp.resolver import AllenNlpCoref

    if request.resolver != "bert-coref":
        raise DecontextError(f"{request.model} is a model for bert-coref. Add --resolver bert-coref.")
    files = [path] if path.is_file() else [path / name for name in ALLENNLP_FILES]
    content = hashlib.sha256("".join(map(sha256, files)).encode()).hexdigest()
    # It has no dev scores to set these by, so an edit must at least be likelier than not.
    even_odds = dict.fromkeys(("pronoun", "noun_phrase"), 0.5)
    return Loaded(AllenNlpCoref(path, request.device), request.model, content, even_odds)


def _load_given(request: Request) -> Loaded:
    if request.model is not None:
        raise DecontextError("The resolver `given` takes its chains from the input. Leave out --model.")
    return Loaded(None, model_hash=model_hash(find_model("bert-coref", "small")))  # its tags decide the grammar


def _load_stanza(request: Request) -> Loaded:
    from decontext.resolvers.stanza import StanzaCoref

    resolver = StanzaCoref(request.model, request.device)
    return Loaded(resolver, request.model, f"stanza {resolver.version} {request.model or 'default'}")


_LOADERS: dict[str, Callable[[Request], Loaded]] = dict.fromkeys(DEFAULT_MODELS, _load_stored)
_LOADERS |= {STANZA: _load_stanza, GIVEN: _load_given}


def resolver_names() -> list[str]:
    return [*_LOADERS, *entry_points(group=ENTRY_POINT_GROUP).names]


def check_request(request: Request) -> None:
    """The mistakes that show without loading anything."""
    if request.resolver not in (names := resolver_names()):
        raise DecontextError(f"There is no resolver {request.resolver!r}. Choose from {', '.join(names)}.")
    if request.spacy_model is not None and request.resolver not in PARSING:
        raise DecontextError(f"Only {', '.join(PARSING)} use a parser. Leave out --spacy-model.")


def load_resolver(request: Request) -> Loaded:
    check_request(request)
    if request.resolver in _LOADERS:
        return _LOADERS[request.resolver](request)
    point = entry_points(group=ENTRY_POINT_GROUP)[request.resolver]
    release = f"{point.dist.name} {point.dist.version}" if point.dist else None
    return Loaded(point.load()(model=request.model, device=request.device), request.model, release)


def load_tagger(device: str) -> Tagger:
    """The tag head of the bundled small model."""
    from decontext.resolvers.bert_coref.resolver import BertCoref

    tagger = _load_stored(Request("bert-coref", "small", device)).resolver
    assert isinstance(tagger, BertCoref)
    return tagger
