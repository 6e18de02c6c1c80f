"""The training loop. A step depends only on the seed and its number, so a resumed run equals an unbroken one."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import torch

from decontext.corpora.document import Document
from decontext.networks.base import Network
from decontext.networks.inputs.batch import group_by_size
from decontext.training.checkpoint import load_checkpoint, save_checkpoint
from decontext.training.recipe import CorpusSettings, Recipe, TrainingSettings


class Sized(Protocol):
    """An example, whose size decides which others share its batch."""

    @property
    def size(self) -> int: ...


E = TypeVar("E", bound=Sized)


class Task(Protocol[E]):
    """What differs from one network's training to another's."""

    @property
    def model(self) -> Network: ...

    def begin(self) -> None:
        """Get ready for the first step, once the model has its starting weights and its device."""

    def examples(self, documents: Sequence[Document], corpus: CorpusSettings) -> Iterable[E]: ...

    def loss(self, examples: Sequence[E], progress: float) -> torch.Tensor:
        """`progress` is the share of the steps that are done."""
        ...


class Trainer(Generic[E]):
    """Holds the plan of all steps and how far it has come."""

    def __init__(
        self,
        task: Task[E],
        recipe: Recipe,
        settings: TrainingSettings,
        *,
        corpora: Sequence[Sequence[Document]],
        checkpoint: Path,
        fingerprint: str,
    ) -> None:
        self.task, self.model, self.settings = task, task.model, settings
        self.checkpoint, self.fingerprint = checkpoint, fingerprint
        task.begin()
        self.plan = _plan(task, recipe, settings, corpora)
        tuned = self.model.tuned_weights()
        pretrained = {name for name in tuned if "encoder.transformer." in name}
        self.optimizer = torch.optim.AdamW(
            [{"params": [tuned[name] for name in tuned if (name in pretrained) == side]} for side in (True, False)],
            weight_decay=self.settings.weight_decay,
            eps=1e-6,
            fused=True,
        )
        self.step = load_checkpoint(checkpoint, self.model, self.optimizer, fingerprint)

    def run(self) -> Iterator[float]:
        """Take the remaining steps, yielding each one's loss per piece."""
        while self.step < len(self.plan):
            loss = self._take(self.plan[self.step])
            self.step += 1
            if self.step % self.settings.checkpoint_steps == 0 or self.step == len(self.plan):
                save_checkpoint(self.checkpoint, self.model, self.optimizer, self.step, self.fingerprint)
            yield loss

    def _take(self, examples: Sequence[E]) -> float:
        settings, total = self.settings, len(self.plan)
        warmup = int(settings.warmup * total)
        factor = min((self.step + 1) / (warmup + 1), (total - self.step) / (total - warmup))
        for group, rate in zip(self.optimizer.param_groups, (settings.encoder_rate, settings.head_rate), strict=True):
            group["lr"] = rate * factor
        torch.manual_seed(settings.seed * 1_000_003 + self.step)
        self.model.train()
        loss = self.task.loss(examples, self.step / total)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.model.tuned_weights().values(), settings.clip)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.item() / sum(example.size for example in examples)


def _plan(
    task: Task[E], recipe: Recipe, settings: TrainingSettings, corpora: Sequence[Sequence[Document]]
) -> list[list[E]]:
    """The examples of every step of every epoch."""
    pools = [list(task.examples(documents, corpus)) for corpus, documents in zip(recipe.corpora, corpora, strict=True)]
    generator, plan = random.Random(settings.seed), []
    for _ in range(settings.epochs):
        examples = [
            example
            for corpus, pool in zip(recipe.corpora, pools, strict=True)
            for example in generator.sample(pool * math.ceil(corpus.share), round(corpus.share * len(pool)))
        ]
        groups = list(group_by_size([example.size for example in examples], settings.batch_pieces))
        generator.shuffle(groups)
        plan += [[examples[index] for index in group] for group in groups]
    return plan
