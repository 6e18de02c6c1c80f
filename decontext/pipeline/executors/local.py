"""The workers of one machine: a copy of the model for each core, or feeders around each GPU."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import cycle, islice

import torch

from decontext.engine import Engine
from decontext.pipeline.executors.handles import InProcess, Subprocess
from decontext.pipeline.executors.pool import Roster, WorkerPool
from decontext.pipeline.executors.resources import free_memory, own_memory, usable_cpus
from decontext.pipeline.executors.workers import ModelWorker, WorkerFacts

_GB = 2**30
_ROWS_PER_WORKER = 150  # fewer would be done before another process has loaded its model
_MOST_CPU_WORKERS = 16  # by default; more cores go to them as threads
_MOST_WORKERS_PER_GPU = 16
_ROWS_PER_GPU_PROCESS = 10_000  # this process's own model is through with fewer before another has started
_FEEDERS_FOR_TWO_MODELS = 6
_MEMORY_MARGIN = 1.5  # a worker's peak, over what this process holds with the model loaded
_FEEDER_MEMORY = _GB // 2
_GPU_MEMORY_PER_MODEL, _GPU_MEMORY_PER_PARSING_WORKER = 8 * _GB, 2 * _GB


@contextmanager
def local_pool(own: ModelWorker, workers: int | None, rows: int) -> Iterator[WorkerPool]:
    """Start workers beside this process's own. By default their number fits the machine and the `rows` to do."""
    engine, threads_before = own.engine, torch.get_num_threads()
    gpus, count = gpus_of(engine), workers or fitting_workers(engine, rows)
    threads = max(_compute_cores() // count, 1)
    if gpus and engine.can_be_fed and count > 1:
        team = Roster([Subprocess(own.feeder_builder()) for _ in range(count)], WorkerFacts())
        others = [Subprocess(own.copy_builder(gpu)) for gpu in model_devices(gpus, count, rows)]
        # Reading and writing hold this process's interpreter, so its model only bridges the start of the others.
        models = Roster(others, own.facts(), stand_in=InProcess(own))
    else:
        devices = islice(cycle(gpus or [engine.device]), 1, count)
        others = [Subprocess(own.copy_builder(device), threads) for device in devices]
        team, models = Roster([InProcess(own), *others], own.facts()), None
    torch.set_num_threads(threads)
    try:
        with closing(WorkerPool(team, models, device=_describe(gpus, engine), on_gpu=bool(gpus))) as pool:
            yield pool
    finally:
        torch.set_num_threads(threads_before)


def fitting_workers(engine: Engine, rows: int) -> int:
    """Choose as many workers as the cores, the memory and the input have room for."""
    if engine.loaded.folder is None:
        return 1  # another package's resolver may have threads or a GPU of its own
    gpus, model_memory = gpus_of(engine), own_memory() * _MEMORY_MARGIN
    limits = [rows // _ROWS_PER_WORKER, len(gpus) * _MOST_WORKERS_PER_GPU or _MOST_CPU_WORKERS]
    if gpus and engine.can_be_fed:
        models = len(model_devices(gpus, usable_cpus(), rows))
        limits += [max(usable_cpus() - models, 2), int(free_memory() - models * model_memory) // _FEEDER_MEMORY]
    else:
        limits += [_compute_cores(), 1 + int(free_memory() / model_memory)]
        if gpus:
            limits.append(len(gpus) * (1 + _free_gpu_memory(gpus[0]) // _GPU_MEMORY_PER_PARSING_WORKER))
    return max(min(limits), 1)


def gpus_of(engine: Engine) -> list[str]:
    """Return the devices that a run may use, the engine's own first, or none if its network is on the CPU."""
    if engine.loaded.folder is None or engine.device_name == "cpu":
        return []
    if not engine.device_name.startswith("cuda") or ":" in engine.device:
        return [engine.device_name]
    return [f"cuda:{index}" for index in range(torch.cuda.device_count())]


def model_devices(gpus: Sequence[str], feeders: int, rows: int) -> list[str]:
    """Return the device of each process that is to predict for the feeders.

    A GPU gets two where there is room, so that it computes for one while the other collates and reads results.
    """
    room = _free_gpu_memory(gpus[0]) // _GPU_MEMORY_PER_MODEL  # this process's model is on the first
    if len(gpus) == 1 and not room:
        return []
    each = 2 if room >= 2 and feeders >= _FEEDERS_FOR_TWO_MODELS * len(gpus) else 1
    return (list(gpus) * each)[: min(rows // _ROWS_PER_GPU_PROCESS, feeders)]


def _compute_cores() -> int:
    """Count the physical cores that may be used. PyTorch knows which are physical, but not a container's quota."""
    return min(torch.get_num_threads(), usable_cpus())


def _free_gpu_memory(gpu: str) -> int:
    return torch.cuda.mem_get_info(gpu)[0] if gpu.startswith("cuda") else 0


def _describe(gpus: Sequence[str], engine: Engine) -> str:
    if not gpus or not gpus[0].startswith("cuda"):
        return engine.device_name
    return f"{', '.join(gpus)} ({torch.cuda.get_device_name(gpus[0])})"
