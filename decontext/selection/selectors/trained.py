"""Scoring with a selector network, and training one."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from decontext.networks.encoders.word_vectors import WordVectors
from decontext.selection.evaluate.measures import measure
from decontext.selection.evaluate.task import RankingTask
from decontext.selection.selectors.networks import SelectorNetwork, States
from decontext.selection.selectors.presets import Preset
from decontext.support.batches import batched
from decontext.support.progress import progress_bar
from decontext.words import split_words

_ENCODED_TOGETHER = 32
_WORD_SCALE = 0.4  # about the spread of GloVe's numbers, for which the published rates were chosen


class WordTable:
    """A task's texts as rows of one table of frozen word vectors."""

    def __init__(self, task: RankingTask, vectors: WordVectors, preset: Preset) -> None:
        rows: dict[str, int] = {}

        def look_up(text: str, limit: int) -> Tensor:
            words = split_words(text)
            cut = [text[start:end] for start, end in zip(words.starts[:limit], words.ends, strict=False)]
            return torch.tensor([rows.setdefault(word, len(rows)) for word in cut or ["."]])

        self.questions = [look_up(text, preset.question_words) for text in task.questions]
        self.answers = [look_up(text, preset.answer_words) for text in task.answers]
        self.table = vectors(list(rows)) * _WORD_SCALE

    def words(self, texts: Sequence[Tensor], dropout: float = 0) -> States:
        ids = pad_sequence(list(texts), batch_first=True, padding_value=-1).to(self.table.device)
        return States(functional.dropout(self.table[ids], dropout), ids >= 0)


@dataclass(frozen=True)
class TrainedSelector:
    """Ranks answers with a network that reads frozen word vectors."""

    network: SelectorNetwork
    vectors: WordVectors
    preset: Preset

    def score(self, task: RankingTask) -> list[np.ndarray]:
        texts = WordTable(task, self.vectors, self.preset)
        # Rounding undoes the last bits that a batch changes, so that copies of an answer tie.
        return [scores.round(5) for scores in self._score(texts, range(len(task.questions)), task.candidates)]

    def fit(self, train: RankingTask, validation: RankingTask, seed: int, description: str) -> None:
        """Train the network, and keep the weights of the epoch that had the best validation MRR."""
        preset, generator = self.preset, np.random.default_rng(seed)
        texts, held_out = (WordTable(task, self.vectors, preset) for task in (train, validation))
        optimizer = torch.optim.Adam(self.network.parameters(), preset.rate)
        best, best_epoch, weights = -1.0, 0, self.network.state_dict()
        with progress_bar(description, preset.epochs, "epochs") as bar:
            for epoch in range(preset.epochs):
                self._epoch(train, texts, optimizer, generator)
                scores = self._score(held_out, range(len(validation.questions)), validation.candidates)
                if (mrr := measure(scores, validation.correct)[:, 1].mean()) > best:
                    best, best_epoch, weights = mrr, epoch, copy.deepcopy(self.network.state_dict())
                bar.set_postfix(mrr=f"{100 * best:.1f}", refresh=False)
                bar.update()
                if epoch - best_epoch >= preset.patience:
                    break
        self.network.load_state_dict(weights)

    def _epoch(self, task: RankingTask, texts: WordTable, optimizer: torch.optim.Adam, generator: Generator) -> None:
        preset, order = self.preset, generator.permutation(len(task.questions)).tolist()
        for questions in batched(order, preset.batch if preset.mine_each_step else len(order)):
            hardest = self._hardest(task, texts, questions, generator)
            triplets = [
                (question, generator.choice(task.candidates[question][task.correct[question]]), wrong)
                for question, wrong in zip(questions, hardest, strict=True)
            ]
            for batch in batched(triplets, preset.batch):
                asked, right, wrong = (
                    self.network.encode(texts.words([side[row[column]] for row in batch], preset.dropout))
                    for column, side in enumerate((texts.questions, texts.answers, texts.answers))
                )
                scores = self.network.match(asked, right), self.network.match(asked, wrong)
                optimizer.zero_grad()
                self.network.loss(*scores, preset.margin).backward()
                optimizer.step()

    def _hardest(self, task: RankingTask, texts: WordTable, questions: list[int], generator: Generator) -> list[int]:
        """Return, for each question, the wrong answer that scores highest among a sample of them."""
        samples = [
            generator.permutation(task.candidates[question][~task.correct[question]])[: self.preset.sampled_negatives]
            for question in questions
        ]
        scores = self._score(texts, questions, samples)
        return [sample[row.argmax()] for sample, row in zip(samples, scores, strict=True)]

    @torch.no_grad()
    def _score(self, texts: WordTable, questions: Sequence[int], pools: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Score the pools. They share answers, so each is encoded once and matched with all questions that list it."""
        asked = self.network.encode(texts.words([texts.questions[question] for question in questions]))
        places = defaultdict(list)
        for row, pool in enumerate(pools):
            for column, answer in enumerate(pool.tolist()):
                places[answer].append((row, column))
        scores = torch.zeros(len(pools), max(map(len, pools)), device=asked.mask.device)
        for group in batched(sorted(places, key=lambda answer: len(texts.answers[answer])), _ENCODED_TOGETHER):
            answers = self.network.encode(texts.words([texts.answers[answer] for answer in group]))
            for answer, values, mask in zip(group, *answers, strict=True):
                rows, columns = torch.tensor(places[answer], device=scores.device).T
                scores[rows, columns] = self.network.match(
                    States(asked.values[rows], asked.mask[rows]), States(values[None], mask[None])
                )
        return [row[: len(pool)] for row, pool in zip(scores.cpu().numpy(), pools, strict=True)]
