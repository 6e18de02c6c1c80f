"""Loading a resolver by name: one of the table, stanza, `given`, or one that another package adds."""

import hashlib
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from decontext.errors import DecontextError, EncoderUnavailableError
from decontext.model_folder.folder import ALLENNLP_FILES, find_model, is_allennlp, model_hash
from decontext.resolution import Resolver, Tagger
from decontext.resolvers.given import GivenResolver
from decontext.resolvers.stages import Runtime
from decontext.resolvers.stored import load_folder, read_manifest
from decontext.resolvers.table import GIVEN, SPECS, STANZA
from decontext.settings import Settings, plugins
from decontext.support.files import sha256

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoadedResolver:
    """A resolver that is ready to work, with what a run records about it."""

    resolver: Resolver
    model: str | None = None
    model_hash: str | None = None
    min_confidence: Mapping[str, float] = field(default_factory=dict)
    runtime: Runtime = field(default_factory=Runtime)
    fallback_from: str | None = None  # the model that could not be fetched
    folder: Path | None = None  # where the model is one of ours


def load_resolver(settings: Settings, device: str = "auto") -> LoadedResolver:
    return _LOADERS.get(settings.resolver, _load_plugin)(settings, device)


@lru_cache(maxsize=1)
def load_tagger(device: str, full_precision: bool) -> LoadedResolver:
    """Load the bundled small model, which tags words for resolvers that do not."""
    return _load_stored(Settings(model="small", full_precision=full_precision), device)


def _load_stored(settings: Settings, device: str) -> LoadedResolver:
    spec = SPECS[settings.resolver]
    name = settings.model or spec.default_model
    folder = find_model(settings.resolver, name)
    if is_allennlp(folder):
        return _load_allennlp(folder, settings, device)
    manifest, content = read_manifest(folder), model_hash(folder)
    if manifest.resolver != settings.resolver:
        raise DecontextError(f"{name} is a model for {manifest.resolver}. Add --resolver {manifest.resolver}.")
    try:
        resolver: Any = load_folder(folder, manifest, settings.spacy_model)
    except EncoderUnavailableError as error:
        if settings.model is not None or spec.offline_model is None:
            other = f", or use --model {spec.offline_model}, which is bundled" if spec.offline_model else ""
            raise DecontextError(f"{error}\nConnect to the Hub once{other}.") from error
        _log.warning(
            "Using the bundled model `%s`, which is less accurate than `%s`. %s", spec.offline_model, name, error
        )
        return replace(_load_stored(replace(settings, model=spec.offline_model), device), fallback_from=name)
    if spec.needs_parser:
        from decontext.syntax.word_lists import WORD_LISTS

        content = hashlib.sha256((content + resolver.parser.content_hash() + sha256(WORD_LISTS)).encode()).hexdigest()
    runtime = resolver.prepare_for_inference(device, full_precision=settings.full_precision)
    return LoadedResolver(resolver, name, content, manifest.min_confidence, runtime, folder=folder)


def _load_allennlp(path: Path, settings: Settings, device: str) -> LoadedResolver:
    from decontext.resolvers.allennlp.resolver import AllenNlpResolver

    if settings.resolver != "bert-coref":
        raise DecontextError(f"{settings.model} is a model for bert-coref. Add --resolver bert-coref.")
    files = [path] if path.is_file() else [path / name for name in ALLENNLP_FILES]
    content = hashlib.sha256("".join(map(sha256, files)).encode()).hexdigest()
    # It has no dev scores to set these by, so an edit must at least be likelier than not.
    even_odds = dict.fromkeys(("pronoun", "noun_phrase"), 0.5)
    resolver = AllenNlpResolver(path, device)
    return LoadedResolver(resolver, settings.model, content, even_odds, Runtime(str(resolver.model.device)))


def _load_given(settings: Settings, device: str) -> LoadedResolver:
    small = load_tagger(device, settings.full_precision)
    resolver = GivenResolver(cast(Tagger, small.resolver))
    return LoadedResolver(resolver, model_hash=small.model_hash, runtime=small.runtime)


def _load_stanza(settings: Settings, device: str) -> LoadedResolver:
    from decontext.resolvers.stanza import StanzaResolver

    resolver = StanzaResolver(settings.model, device)
    release = f"stanza {resolver.version} {settings.model or 'default'}"
    return LoadedResolver(resolver, settings.model, release, runtime=Runtime(resolver.device))


def _load_plugin(settings: Settings, device: str) -> LoadedResolver:
    point = plugins()[settings.resolver]
    release = f"{point.dist.name} {point.dist.version}" if point.dist else point.value
    release += f" {settings.model}" if settings.model else ""
    return LoadedResolver(point.load()(model=settings.model, device=device), settings.model, release)


_LOADERS: dict[str, Callable[[Settings, str], LoadedResolver]] = dict.fromkeys(SPECS, _load_stored)
_LOADERS |= {STANZA: _load_stanza, GIVEN: _load_given}
