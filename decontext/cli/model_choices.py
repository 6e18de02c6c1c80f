"""Which resolver gets which model, when several are scored side by side."""

from collections.abc import Sequence

from decontext.errors import DecontextError
from decontext.model_folder.folder import bundled_sizes, find_model, is_allennlp
from decontext.resolvers.stored import read_manifest
from decontext.resolvers.table import PARSING, SPECS
from decontext.settings import Settings


def pair_models(
    resolvers: Sequence[str], models: Sequence[str], spacy_model: str | None, min_confidence: float | None
) -> list[Settings]:
    """A resolver is scored once for each of the models that are its own, or else with its default."""
    owners = {model: _owners(model) if len(resolvers) > 1 else resolvers for model in models}
    for model, names in owners.items():
        if not set(names).intersection(resolvers):
            raise DecontextError(f"{model} is a model for {names[0]}. Add --resolver {names[0]}.")
    # Where no resolver parses, each is given the option and refuses it.
    parsing = set(PARSING).intersection(resolvers) or resolvers
    return [
        Settings(
            resolver=name,
            model=model,
            min_confidence=min_confidence,
            spacy_model=spacy_model if name in parsing else None,
        )
        for name in resolvers
        for model in [model for model in models if name in owners[model]] or (None,)
    ]


def _owners(model: str) -> list[str]:
    bundled = [name for name in SPECS if model in bundled_sizes(name)]
    if bundled:
        return bundled
    path = find_model("bert-coref", model)
    return ["bert-coref" if is_allennlp(path) else read_manifest(path).resolver]
