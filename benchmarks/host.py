"""The most that one machine can feed its GPUs: a whole run on the GPU's path, with a network that takes no time.

The network's place is taken by recorded predictions of `small`, so there are real chains to rewrite and store. The
figures are by CPU time, so they need no GPU and hold on busy cores.
"""

import argparse
import json
import os
import pickle
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

from measure import read_answers

from decontext.engine import Engine, Item
from decontext.pipeline.executors.workers import ModelWorker, WorkerFacts
from decontext.settings import Settings

_TITLE = "Why is that?"


class Replay:
    """Stands in for a GPU's process."""

    def __init__(self, facts: WorkerFacts, recorded: dict[tuple[int, ...], Any]) -> None:
        self._facts, self._recorded = facts, recorded

    def facts(self) -> WorkerFacts:
        return self._facts

    def predict(self, inputs: bytes) -> bytes:
        return pickle.dumps([self._recorded[tuple(text.words.ends)] for text in pickle.loads(inputs)])


def record(engine: Engine, texts: Sequence[str]) -> dict[tuple[int, ...], Any]:
    inputs = [encoded for text in texts for encoded in engine.prepare(Item(text, _TITLE)).inputs]
    return {tuple(text.words.ends): found for text, found in zip(inputs, engine.predict(inputs), strict=True)}


def main(answers: Path, rows: int, distinct: int, feeders: int, chunk_words: int | None) -> None:
    from decontext.pipeline import run
    from decontext.pipeline.executors import local
    from decontext.pipeline.job import Job

    settings = Settings(model="small", markup="text", chunk_words=chunk_words)
    engine, texts = Engine(settings, "cpu"), list(islice(read_answers(answers), distinct))
    replay = Replay(ModelWorker(engine, keep_chains=False).facts(), record(engine, texts))
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.object(run, "Engine", lambda *_: engine),
        patch.object(local, "gpus_of", lambda _: ["cpu"]),
        patch.object(local, "model_devices", lambda *_: ["cpu"]),
        patch.object(ModelWorker, "predict", replay.predict),
        patch.object(ModelWorker, "copy_builder", lambda *_: partial(pickle.loads, pickle.dumps(replay))),
    ):
        with (source := Path(scratch, "answers.jsonl")).open("w", encoding="utf-8") as file:
            for number, text in enumerate(islice(cycle(texts), rows)):
                # Each copy ends in other white space, so that none is found among the stored resolutions.
                ending = f"{number // distinct:b}".replace("0", " ").replace("1", "\t")
                print(json.dumps({"id": number, "question": _TITLE, "answer": text + ending}), file=file)
        job = Job(input=str(source), out=Path(scratch, "out"), settings=settings, workers=feeders)
        before, started = os.times(), time.perf_counter()
        counts = run.run(job).manifest.statistics
        after, wall = os.times(), time.perf_counter() - started
    parent = after.user + after.system - before.user - before.system
    others = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{counts.rows:,} answers, {counts.words:,} words, {counts.edits:,} edits, {counts.rows_failed:,} failures")
    print(f"The parent: {counts.words / parent:,.0f} words per second of CPU time")
    print(f"A feeder: {counts.words / others:,.0f} words per second of CPU time")
    print(f"The whole run, with {feeders} feeders: {counts.words / wall:,.0f} words per second on the clock")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path, help="JSON Lines with an `answer` field")
    parser.add_argument("--rows", type=int, default=15_000)
    parser.add_argument("--distinct", type=int, default=200, help="answers to record, which the rows repeat")
    parser.add_argument("--feeders", type=int, default=max(os.cpu_count() or 1, 2))
    parser.add_argument("--chunk-words", type=int)
    main(**vars(parser.parse_args()))
