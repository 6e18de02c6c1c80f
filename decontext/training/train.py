"""From a recipe to a finished model folder."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from pydantic import TypeAdapter
from tqdm.contrib.logging import logging_redirect_tqdm

from decontext.corpora.document import Document
from decontext.corpora.read import find_split, read_documents
from decontext.engine import Engine
from decontext.errors import DecontextError
from decontext.model_folder.folder import MANIFEST, MODEL_FILES
from decontext.model_folder.manifest import write_manifest
from decontext.networks.runtime.device import choose_device
from decontext.resolution import Resolver
from decontext.resolvers.registry import LoadedResolver
from decontext.resolvers.stored import StoredResolver, read_manifest
from decontext.rewriting.kinds import same_for_all
from decontext.rewriting.plan import Rules
from decontext.scoring.evaluation import Evaluation, evaluate
from decontext.settings import Settings
from decontext.support.files import locked, sha256, write_text
from decontext.support.progress import progress_bar
from decontext.training.card import Scores, listed_data, model_card
from decontext.training.documents import choose_documents
from decontext.training.fine_tune import fine_tuning_recipe
from decontext.training.loop import Trainer
from decontext.training.recipe import RECIPE, Recipe, TrainingSettings, parse_recipe, recipe_text

CHECKPOINT, CARD = "checkpoint.safetensors", "README.md"

_log = logging.getLogger(__name__)


def train(recipe_path: Path, data: Path, out: Path, *, device: str = "auto", overwrite: bool = False) -> Scores:
    """Train, or go on from the checkpoint in `out`. Returns the dev scores, if the recipe names a dev corpus.

    In the recipe's place may stand a model to fine-tune.
    """
    is_model = recipe_path.suffix != ".toml" and not recipe_path.is_file()
    text = fine_tuning_recipe(recipe_path.as_posix(), data) if is_model else recipe_text(recipe_path)
    recipe = parse_recipe(text, recipe_path)
    if (start := recipe.start_folder()) and start.resolve() == out.resolve():
        raise DecontextError(f"{out} holds the model that training starts from. Choose another --out.")
    paths = [find_split(data, corpus.name, "train") for corpus in recipe.corpora]
    corpora = list(map(choose_documents, map(read_documents, paths), recipe.corpora))
    dev = read_documents(find_split(data, recipe.training.dev, "dev")) if recipe.training.dev else []
    target = choose_device(device)
    settings = recipe.training
    torch.manual_seed(getattr(settings, "seed", 0))
    resolver, task = recipe.set_up(corpora)
    with locked(out):
        _claim(out, recipe_path, overwrite=overwrite)
        if task is not None and isinstance(settings, TrainingSettings):
            task.model.to(target)
            identity = fingerprint(recipe, paths)
            trainer = Trainer(
                task, recipe, settings, corpora=corpora, checkpoint=out / CHECKPOINT, fingerprint=identity
            )
            _run(trainer, resolver, dev)
        elif (out / CHECKPOINT).exists():
            raise DecontextError(f"{out} was trained with another recipe. Choose another --out, or --overwrite.")
        return _finish(resolver, recipe, text, dev, out)


def evaluate_resolver(resolver: Resolver, documents: Sequence[Document]) -> Evaluation:
    return evaluate(Engine(Settings(), loaded=LoadedResolver(resolver)), documents)


def fingerprint(recipe: Recipe, paths: Sequence[Path]) -> str:
    """Covers what decides the weights, so that reporting can change between two halves of a run.

    Defaults are left out, so that a setting which a later release adds does not void a checkpoint.
    """
    reporting: dict[str, Any] = {"description": True, "training": {"dev", "dev_steps", "checkpoint_steps"}}
    deciding = TypeAdapter(type(recipe)).dump_python(
        recipe, exclude_defaults=True, exclude=reporting | {"corpora": {"__all__": {"credit"}}}
    )
    settings = [recipe.resolver, {key: value for key, value in deciding.items() if value}]
    return hashlib.sha256(json.dumps([*settings, *map(sha256, paths)], sort_keys=True).encode()).hexdigest()


def _finish(resolver: StoredResolver, recipe: Recipe, text: str, dev: Sequence[Document], out: Path) -> Scores:
    manifest, scores = resolver.save(out), {}
    if start := recipe.start_folder():
        earlier = read_manifest(start)
        manifest = replace(manifest, min_confidence=manifest.min_confidence | earlier.min_confidence)
    if dev:
        evaluation = evaluate_resolver(resolver, dev)
        manifest = replace(manifest, min_confidence={**manifest.min_confidence, **evaluation.choose_min_confidence()})
        scores = evaluation.scores(Rules(min_confidence=manifest.min_confidence))
    write_text(out / RECIPE, text)
    by_split = {f"{recipe.training.dev}.dev": scores} if dev else {}
    earlier_data = listed_data(start / CARD) if start else []
    write_text(out / CARD, model_card(out.name, recipe, manifest.min_confidence, by_split, earlier_data=earlier_data))
    write_manifest(out, manifest)  # last: it marks the folder as finished
    return scores


def _claim(out: Path, recipe_path: Path, *, overwrite: bool) -> None:
    """Make sure that what training writes replaces nothing but its own earlier work."""
    names = dict.fromkeys((MANIFEST, CHECKPOINT, *MODEL_FILES, CARD, RECIPE))
    present = [
        out / name for name in names if (out / name).exists() and (out / name).resolve() != recipe_path.resolve()
    ]
    if present and present[0].name not in (MANIFEST, CHECKPOINT):
        raise DecontextError(f"{present[0]} is not from a training run and would be replaced. Choose another --out.")
    if overwrite:
        for path in reversed(present):
            path.unlink()
    elif present and not (out / CHECKPOINT).exists():
        raise DecontextError(f"{out} already holds a model. Choose another --out, or replace it with --overwrite.")


def _run(trainer: Trainer[Any], resolver: Resolver, dev: Sequence[Document]) -> None:
    total, average = len(trainer.plan), None
    if not total:
        raise DecontextError("The recipe leaves nothing to train on. Check its corpora's labels, shares and genres.")
    if trainer.step:
        _log.info("Resuming after step %d of %d.", trainer.step, total)
    with (
        progress_bar("Training", total, "steps", trainer.step) as bar,
        logging_redirect_tqdm([logging.getLogger("decontext")]),
    ):
        for loss in trainer.run():
            average = loss if average is None else 0.99 * average + 0.01 * loss
            bar.set_postfix(loss=f"{average:.3f}", refresh=False)
            bar.update()
            if dev and trainer.step % trainer.settings.dev_steps == 0 and trainer.step < total:
                scores = evaluate_resolver(resolver, dev).scores(Rules(min_confidence=same_for_all(0)))
                watched = "edit_f1" if scores.get("avg_f") is None else "avg_f"
                _log.info("Step %d: dev %s %s", trainer.step, watched, scores.get(watched))
