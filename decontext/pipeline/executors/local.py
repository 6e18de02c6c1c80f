"""The processes of one machine. Each lane rewrites one group of texts at a time, and results keep their order."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any

import torch

from decontext.engine import Engine
from decontext.pipeline.executors.children import Child
from decontext.pipeline.executors.workers import Helper, Holder, Shared, Spec
from decontext.pipeline.rows import Outcome, Row, Treatment

Lane = Callable[[Sequence[Row]], list[Outcome]]

# Rows that are resolved together, then saved: a kill loses at most this many for each lane.
_GROUP_ROWS, _GPU_GROUP_ROWS = 32, 512
_ROWS_PER_WORKER = 150  # fewer would be done before another process has loaded its model
_MOST_WORKERS = 16  # by default; more cores go to them as threads
_HELPERS_PER_GPU = 6


def fitting_workers(engine: Engine, rows: int) -> int:
    """Another package's resolver may have threads or a GPU of its own, so it stays in this process."""
    if engine.loaded.folder is None:
        return 1
    most = _HELPERS_PER_GPU * len(gpus) if (gpus := gpus_of(engine)) else _MOST_WORKERS
    return max(min(_cores(), most, rows // _ROWS_PER_WORKER), 1)


def gpus_of(engine: Engine) -> list[str]:
    """The devices that a run may use, the engine's own first. Empty if its network is on the CPU."""
    device = getattr(getattr(engine.loaded.resolver, "model", None), "device", None)
    if engine.loaded.folder is None or device is None or device.type == "cpu":
        return []
    if device.type != "cuda" or ":" in engine.device:
        return [str(device)]
    return [f"cuda:{index}" for index in range(torch.cuda.device_count())]


class Crew:
    """Other processes start at the first call for work. One worker alone needs none."""

    def __init__(self, engine: Engine, treatment: Treatment, workers: int) -> None:
        self.engine, self.treatment, self.workers, self.gpus = engine, treatment, workers, gpus_of(engine)
        self.group_rows = _GPU_GROUP_ROWS if self.gpus else _GROUP_ROWS
        self._work: SimpleQueue[tuple[Sequence[Row], Future[list[Outcome]]] | None] = SimpleQueue()
        self._children: list[Child] = []
        self._lanes: list[Thread] = []
        self._futures: list[Future[list[Outcome]]] = []
        self._fault: Exception | None = None

    def map(self, groups: Sequence[Sequence[Row]]) -> Iterator[list[Outcome]]:
        if self.workers == 1:
            yield from (self.treatment.rewrite(self.engine, rows) for rows in groups)
            return
        if not self._lanes:
            self._start()
        self._futures = [Future() for _ in groups]
        for item in zip(groups, self._futures, strict=True):
            self._work.put(item)
        for future in self._futures:
            outcomes = future.result()
            if self._fault is not None:
                raise self._fault
            yield outcomes

    def close(self) -> None:
        for future in self._futures:
            future.cancel()
        for child in self._children:
            child.close()
        for _ in self._lanes:
            self._work.put(None)
        for lane in self._lanes:
            lane.join()
        if self._lanes:
            torch.set_num_threads(self._threads_before)

    def _start(self) -> None:
        self._threads_before = torch.get_num_threads()
        threads = 1 if self.gpus else max(_cores() // self.workers, 1)
        torch.set_num_threads(threads)

        def child(role: Callable[..., object], given: object) -> Child:
            self._children.append(Child(threads, role, given, self.treatment))
            return self._children[-1]

        devices = self.gpus[: self.workers] or [self.engine.device] * self.workers
        others = [child(Holder, Spec.of(self.engine, device)) for device in devices[1:]]
        holders = list(map(Shared, (Holder(self.engine, self.treatment), *others)))
        needs: list[list[Child]] = [[], *([other] for other in others)]
        resolver: Any = self.engine.loaded.resolver
        if self.gpus and self.engine.can_be_fed:
            for number in range(self.workers):
                helper, place = child(Helper, resolver.model.tokenizer.to_str()), number % len(holders)
                self._open(partial(_staged, helper, holders[place]), [helper])
        else:
            for holder, needed in zip(holders, needs, strict=True):
                self._open(partial(holder.call, "rewrite"), needed)

    def _open(self, lane: Lane, children: Sequence[Child]) -> None:
        self._lanes.append(Thread(target=self._drive, args=(lane, children), daemon=True))
        self._lanes[-1].start()

    def _drive(self, lane: Lane, children: Sequence[Child]) -> None:
        """A lane takes no work until it is ready, so a short run never waits for one."""
        try:
            for child in children:
                child.wait()
        except Exception as error:
            self._fault = error
        while (item := self._work.get()) is not None:
            rows, future = item
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result([] if self._fault else lane(rows))
                except BaseException as error:
                    future.set_exception(error)


def _staged(helper: Child, holder: Shared, rows: Sequence[Row]) -> list[Outcome]:
    """The holder is busy only with the network. A group that fails goes to it whole, to find the texts at fault."""
    try:
        return helper.call("finish", holder.call("find", helper.call("begin", rows)))
    except Exception:
        pass
    return holder.call("rewrite", rows)


def _cores() -> int:
    """PyTorch counts the physical cores that this process may use, and obeys OMP_NUM_THREADS."""
    return torch.get_num_threads()
