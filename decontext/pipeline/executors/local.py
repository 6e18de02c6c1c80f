"""The workers of one machine: a copy of the model for each core, or feeders around each GPU."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle, islice

import torch

from decontext.engine import Engine
from decontext.pipeline.executors.handles import InProcess, Subprocess
from decontext.pipeline.executors.pool import Roster, WorkerPool
from decontext.pipeline.executors.workers import ModelWorker, WorkerFacts

_ROWS_PER_WORKER = 150  # fewer would be done before another process has loaded its model
_MOST_WORKERS = 16  # by default; more cores go to them as threads


@contextmanager
def local_pool(own: ModelWorker, workers: int | None, rows: int) -> Iterator[WorkerPool]:
    """Start workers beside this process's own. By default their number fits the machine and the `rows` to do."""
    engine, cores = own.engine, torch.get_num_threads()  # physical ones, and no more than OMP_NUM_THREADS
    gpus = gpus_of(engine)
    count = workers or fitting_workers(engine, rows)
    threads = max(cores // count, 1)
    if gpus and engine.can_be_fed and count > 1:
        team = Roster([Subprocess(own.feeder_builder()) for _ in range(count)], WorkerFacts())
        others = [Subprocess(own.copy_builder(gpu)) for gpu in gpus[1:]]
        models = Roster([InProcess(own), *others], own.facts())
    else:
        devices = islice(cycle(gpus or [engine.device]), 1, count)
        others = [Subprocess(own.copy_builder(device), threads) for device in devices]
        team, models = Roster([InProcess(own), *others], own.facts()), None
    torch.set_num_threads(threads)
    try:
        with closing(WorkerPool(team, models, device=engine.device_name, on_gpu=bool(gpus))) as pool:
            yield pool
    finally:
        torch.set_num_threads(cores)


def fitting_workers(engine: Engine, rows: int) -> int:
    """Choose the number of workers. Another package's resolver gets one, since it may have threads of its own."""
    if engine.loaded.folder is None:
        return 1
    return max(min(torch.get_num_threads(), _MOST_WORKERS, rows // _ROWS_PER_WORKER), 1)


def gpus_of(engine: Engine) -> list[str]:
    """Return the devices that a run may use, the engine's own first, or none if its network is on the CPU."""
    if engine.loaded.folder is None or engine.device_name == "cpu":
        return []
    if not engine.device_name.startswith("cuda") or ":" in engine.device:
        return [engine.device_name]
    return [f"cuda:{index}" for index in range(torch.cuda.device_count())]
