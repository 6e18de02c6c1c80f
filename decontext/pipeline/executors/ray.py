"""Workers on a Ray cluster. They are sent rows and send back results, so the nodes need share no files."""

import logging
import math
import os
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

from decontext.engine import Engine
from decontext.errors import DecontextError, RunError
from decontext.pipeline.executors.handles import Builder, Host
from decontext.pipeline.executors.pool import Roster, WorkerLostError, WorkerPool
from decontext.pipeline.executors.workers import ModelWorker, WorkerFacts

_CPUS_PER_GPU = 12
_ROWS_PER_ACTOR = 32
_PATIENCE = 60  # seconds before a wait for the cluster is reported

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RayCluster:
    """The cluster that a run is to use."""

    address: str | None = None  # None: one of our own, on this machine

    def check(self, device: str) -> None:
        if not find_spec("ray"):
            raise DecontextError("--engine ray needs its extra: pip install '.[ray]' in decontext's checkout.")
        if device not in ("auto", "cpu", "cuda"):
            raise DecontextError("On Ray, --device is auto, cpu or cuda.")

    @contextmanager
    def pool(self, own: ModelWorker, device: str, workers: int | None, rows: int) -> Iterator[WorkerPool]:
        """Ask for actors that load the model that `own` has, and wait for the first. The rest join as they start."""
        with connect(self.address) as ray:
            resources = ray.cluster_resources()
            if device == "cuda" and self.address is None and not resources.get("GPU"):
                raise DecontextError("Ray finds no GPU on this machine. Use --device cpu or auto.")
            cpus, gpus = count_actors(resources, device if _can_use_gpu(own.engine) else "cpu", workers, rows)
            builder, feeders = own.copy_builder("cuda" if gpus else "cpu"), []
            if gpus and own.engine.can_be_fed:
                models = [Actor(ray, builder, num_cpus=0, num_gpus=1) for _ in range(gpus)]
                feeders = [Actor(ray, own.feeder_builder(), num_cpus=1) for _ in range(cpus)]
                _first_ready(feeders)
            else:
                share = (100 // math.ceil(cpus / gpus)) / 100 if gpus else 0  # of a GPU, rounded down
                models = [Actor(ray, builder, num_cpus=1, num_gpus=share) for _ in range(cpus)]
            # The nodes decide the number format. The code and the model must be this process's.
            facts = replace(own.facts(), number_format=_first_ready(models).call("facts").number_format)
            rosters = [Roster(feeders, WorkerFacts()), Roster(models, facts)] if feeders else [Roster(models, facts)]
            place = "cuda on Ray" if gpus else "cpu on Ray"
            with closing(WorkerPool(*rosters, device=place, on_gpu=gpus > 0)) as pool:
                yield pool


def _can_use_gpu(engine: Engine) -> bool:
    """Whether the resolver has a network, or is another package's and so may have one."""
    return engine.loaded.folder is None or hasattr(engine.loaded.resolver, "model")


def count_actors(resources: dict[str, float], device: str, workers: int | None, rows: int) -> tuple[int, int]:
    """Return how many CPUs and GPUs to ask for. It may be more than there are, which makes a cluster scale up."""
    gpus = 0 if device == "cpu" else int(resources.get("GPU", 0))
    present = int(resources.get("CPU", 0))
    cpus = workers or (min(present, gpus * _CPUS_PER_GPU) if gpus else present)
    cpus = max(min(cpus, math.ceil(rows / _ROWS_PER_ACTOR)), 1)
    if gpus or device == "cuda":
        gpus = min(max(gpus, math.ceil(cpus / _CPUS_PER_GPU)), cpus)
    return cpus, gpus


class Actor:
    """The handle of a worker on the cluster. If it dies, another is asked for."""

    def __init__(self, ray: Any, builder: Builder, **resources: float) -> None:
        self._ray, self._builder, self._resources, self._closed = ray, builder, resources, False
        self._start()

    def call(self, method: str, *arguments: object) -> Any:
        try:
            self.ready.result()
            return self._ray.get(self._actor.call.remote(method, *arguments))
        except self._ray.exceptions.RayTaskError as error:
            raise RunError(str(error.cause)) from error
        except self._ray.exceptions.RayError as error:
            if not self._closed:
                self._start()
            raise WorkerLostError(f"Ray's workers keep dying: {str(error).strip().splitlines()[-1]}") from error

    def close(self) -> None:
        self._closed = True
        self._ray.kill(self._actor)

    def _start(self) -> None:
        self._actor = self._ray.remote(**self._resources)(Host).remote()
        self.ready = self._actor.build.remote(self._builder).future()


def _first_ready(actors: list[Actor]) -> Actor:
    while not wait([actor.ready for actor in actors], _PATIENCE, FIRST_COMPLETED).done:
        _log.info("Waiting for the cluster to start a worker. `ray status` shows what it lacks.")
    return next(actor for actor in actors if actor.ready.done())


@contextmanager
def connect(address: str | None) -> Iterator[Any]:
    """Yield the module `ray`, connected to that cluster or to a new one on loopback."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    is_own = address in (None, "local")
    if is_own:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this keeps a node on loopback
    import ray

    with ExitStack() as patches:
        if is_own:
            # Even with the dashboard and usage reports off, this server asks clouds' metadata addresses where it is.
            patches.enter_context(patch("ray._private.node.Node.start_api_server"))
        try:
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError, RuntimeError) as error:  # the last: another version of Ray or Python
            raise DecontextError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        yield ray
    finally:
        ray.shutdown()
