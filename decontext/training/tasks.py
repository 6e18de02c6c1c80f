"""A recipe to its resolver, ready to be trained. Only the resolver that it names is imported."""

from collections.abc import Sequence
from typing import Any

import torch

from decontext.corpora.document import Document
from decontext.model_folder.folder import read_manifest
from decontext.model_folder.manifest import BertManifest
from decontext.networks.base import Network
from decontext.resolvers.loading import StoredResolver
from decontext.training.loop import Task
from decontext.training.recipe import BertRecipe, E2eRecipe, EventRecipe, NeuralRecipe
from decontext.training.span.task import SpanTask
from decontext.training.start import find_start, start_from


def set_up(
    recipe: NeuralRecipe, corpora: Sequence[Sequence[Document]], device: torch.device
) -> tuple[StoredResolver, Task[Any]]:
    start = None if recipe.training.start is None else find_start(recipe.resolver, recipe.training.start)

    def place(model: Network) -> None:
        if start is not None:
            start_from(model, start)
        model.to(device)

    if isinstance(recipe, BertRecipe):
        from decontext.resolvers.bert_coref.resolver import BertCoref

        old = start and read_manifest(start)
        if start and isinstance(old, BertManifest) and (old.encoder, old.ranker) == (recipe.encoder, recipe.ranker):
            (bert := BertCoref.load(start, old)).model.to(device)  # which may need no download
        else:
            place((bert := BertCoref.untrained(recipe.encoder, recipe.ranker)).model)
        return bert, SpanTask(bert.model, recipe.training)
    if isinstance(recipe, E2eRecipe):
        from decontext.resolvers.e2e_coref.resolver import E2eCoref

        place((e2e := E2eCoref.untrained(recipe.encoder, recipe.ranker)).model)
        return e2e, SpanTask(e2e.model, recipe.training)
    if isinstance(recipe, EventRecipe):
        from decontext.resolvers.event_coref.resolver import EventCoref
        from decontext.training.event_coref.examples import take_inventory
        from decontext.training.event_coref.task import EventTask

        event = EventCoref.untrained(recipe.encoder, recipe.ranker, recipe.events, take_inventory(corpora))
        place(event.model)
        return event, EventTask(event, recipe)
    from decontext.resolvers.deep_coref.resolver import DeepCoref
    from decontext.syntax.parser import Parser
    from decontext.training.parsed.deep_coref import PairTask

    deep = DeepCoref.untrained(recipe.network, Parser())
    task = PairTask(deep, recipe.objective)
    place(task.model)
    return deep, task
