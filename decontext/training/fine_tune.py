"""The recipe that fine-tunes a finished bert-coref model on every corpus in a folder."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from decontext.corpora.read import corpus_names
from decontext.errors import DecontextError
from decontext.model_folder.folder import find_model
from decontext.resolvers.bert_coref.manifest import BertManifest
from decontext.resolvers.stored import read_manifest


def fine_tuning_recipe(model: str, data: Path) -> str:
    manifest = read_manifest(find_model("bert-coref", model))
    if not isinstance(manifest, BertManifest):
        raise DecontextError(f"{model} is a model for {manifest.resolver}. Make it a recipe's `start`.")
    if not (corpora := corpus_names(data, "train")):
        raise DecontextError(f"{data} has no <corpus>.train.jsonl, .conllu or .conll. Check --data.")
    training = {
        "start": model,
        "dev": next(iter(corpus_names(data, "dev")), None),
        "epochs": 3,
        # A quarter or so of the rates that trained it, so that a few labels do not undo that.
        "encoder_rate": 1e-4 if manifest.encoder.adapter_rank else 3e-5,
        "head_rate": 1e-4,
    }
    tables = [("[encoder]", asdict(manifest.encoder)), ("[ranker]", asdict(manifest.ranker)), ("[training]", training)]
    tables += [("[[corpora]]", {"name": name}) for name in corpora]
    return "\n".join(['resolver = "bert-coref"\n', *(_table(*table) for table in tables)])


def _table(heading: str, values: dict[str, Any]) -> str:
    """TOML writes strings, numbers and truth values as JSON does."""
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items() if value is not None)
    return "\n".join([heading, *lines, ""])
