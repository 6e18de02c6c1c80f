"""Shards on a Ray cluster. A shard is whole or absent, so a task that runs twice does no harm."""

import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pyarrow as pa
from pyarrow import feather

from decontext.dataset.shards import Shard, read_note, write_shard
from decontext.errors import DecontextError, RunError
from decontext.pipeline.executors.local import Crew
from decontext.pipeline.executors.workers import Spec
from decontext.pipeline.result_cache import Memo
from decontext.pipeline.rows import Treatment
from decontext.pipeline.shard import ShardWorker
from decontext.sources.source import Columns

STAGING = ".decontext-staging"
_RETRIES = 3  # Ray's own default is no limit
_CPUS_PER_GPU = 6


@dataclass(frozen=True)
class Order:
    """All that an actor needs to know of a run."""

    spec: Spec
    treatment: Treatment
    columns: Columns
    schema: pa.Schema
    out: Path


class Actor:
    def __init__(self, order: Order, workers: int) -> None:
        self.order, self.crew = order, Crew(order.spec.load(), order.treatment, workers)

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[int]]:
        done = list(map(self._write, batch["name"], batch["split"], batch["first_row"]))
        return {"rows": [rows for rows, _ in done], "words": [words for _, words in done]}

    def _write(self, name: str, split: str, first_row: int) -> tuple[int, int]:
        order = self.order
        if not (staged := _staged(order.out, name)).exists():
            raise DecontextError(f"A worker cannot see {order.out}. Put --out on a file system that the nodes share.")
        shard = Shard(name, split, int(first_row), feather.read_table(staged))
        if (note := read_note(order.out / name)) is None:
            with closing(Memo()) as memo:
                table, note = ShardWorker(self.crew, order.columns, order.schema, memo).rewrite(shard, int)
            write_shard(order.out / name, table, note)
        return len(shard.table), note["statistics"]["words"]


@dataclass(frozen=True)
class Cluster:
    address: str | None = None  # None: one of our own, on this machine

    def check(self) -> None:
        if not (find_spec("ray") and find_spec("pandas")):
            raise DecontextError("--engine ray needs its extra: pip install '.[ray]' in decontext's checkout.")

    def write(
        self,
        order: Order,
        shards: Iterable[Shard],
        reserve: Callable[[str], Path],
        actors: int | None,
        advance: Callable[[int], object],
    ) -> int:
        """Stage the shards' input beside the output, and have actors rewrite it. Returns the number of words."""
        (order.out / STAGING).mkdir(exist_ok=True)
        try:
            tasks = []
            for shard in shards:
                reserve(shard.name)
                feather.write_feather(shard.table, _staged(order.out, shard.name), compression="zstd")
                tasks.append({"name": shard.name, "split": shard.split, "first_row": shard.first_row})
            words = 0
            for done in self._run(order, tasks, actors) if tasks else ():
                words += int(done["words"])
                advance(int(done["rows"]))
            return words
        finally:
            shutil.rmtree(order.out / STAGING, ignore_errors=True)

    def _run(self, order: Order, tasks: list[dict[str, Any]], actors: int | None) -> Iterator[dict[str, Any]]:
        with joined(self.address) as ray:
            resources = ray.cluster_resources()
            cpus, gpus = int(resources.get("CPU", 0)), int(resources.get("GPU", 0)) * (order.spec.device != "cpu")
            if order.spec.device not in ("auto", "cpu") and not (order.spec.device == "cuda" and gpus):
                raise DecontextError("On Ray, --device is auto, cpu, or cuda if the cluster has a GPU.")
            size = max(min(actors or gpus or cpus, gpus or cpus, len(tasks)), 1)
            share = min(max(cpus // gpus, 1), _CPUS_PER_GPU) if gpus else 1
            dataset = ray.data.from_items(tasks, override_num_blocks=len(tasks)).map_batches(
                Actor,
                fn_constructor_args=(order, share),
                compute=ray.data.ActorPoolStrategy(size=size, max_tasks_in_flight_per_actor=1),
                batch_size=1,
                num_cpus=share,
                num_gpus=int(bool(gpus)),
                max_restarts=_RETRIES,
                max_task_retries=_RETRIES,
            )
            try:
                for batch in dataset.iter_batches(batch_size=1, prefetch_batches=0):
                    yield {key: values[0] for key, values in batch.items()}
            except ray.exceptions.RayError as error:
                raise RunError(f"A Ray worker failed: {str(error).strip().splitlines()[-1]}") from error


@contextmanager
def joined(address: str | None) -> Iterator[Any]:
    """Yields the module `ray`, connected to that cluster or to a new one on loopback."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address is None:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this keeps a node on loopback
    import ray
    import ray.data
    from ray._private.node import Node

    try:
        # Even with the dashboard and usage reports off, this server asks the clouds' metadata addresses where it is.
        with patch.object(Node, "start_api_server"):
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise DecontextError(f"Cannot join the Ray cluster at {address}: {error}") from error
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    try:
        yield ray
    finally:
        ray.shutdown()


def _staged(out: Path, name: str) -> Path:
    return out / STAGING / Path(name).with_suffix(".arrow").name
