"""The table of the resolvers that are trained and bundled here. Importing it loads none of them."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class ResolverSpec:
    """Says where a resolver's code is.

    `resolvers/<package>/` holds `resolver.py` and `manifest.py`, and `training/tasks/<package>.py` holds the recipe.
    Their classes are named `<prefix>Resolver`, `<prefix>Manifest` and `<prefix>Recipe`.
    """

    package: str
    prefix: str
    default_model: str = "default"
    offline_model: str | None = None  # stands in when the default's encoder cannot be downloaded
    needs_parser: bool = False

    def resolver_class(self) -> Any:
        return resolve_name(f"decontext.resolvers.{self.package}.resolver:{self.prefix}Resolver")

    def manifest_class(self) -> Any:
        return resolve_name(f"decontext.resolvers.{self.package}.manifest:{self.prefix}Manifest")

    def recipe_class(self) -> Any:
        return resolve_name(f"decontext.training.tasks.{self.package}:{self.prefix}Recipe")


SPECS = {
    "bert-coref": ResolverSpec("bert_coref", "Bert", default_model="base", offline_model="small"),
    "rule-based": ResolverSpec("rule_based", "Rule", needs_parser=True),
    "deep-coref": ResolverSpec("deep_coref", "Deep", needs_parser=True),
    "e2e-coref": ResolverSpec("e2e_coref", "E2e"),
    "event-coref": ResolverSpec("event_coref", "Event", needs_parser=True),
}
DEFAULT_RESOLVER, GIVEN, STANZA = "bert-coref", "given", "stanza"
PARSING = [name for name, spec in SPECS.items() if spec.needs_parser]
