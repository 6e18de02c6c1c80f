"""Sharing groups of rows among workers, wherever those run. A thread of this process sees each group through."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from threading import Lock

from decontext.dataset.resolutions import ResolutionStore
from decontext.engine import Item
from decontext.errors import RunError
from decontext.pipeline.executors.handles import Handle, InProcess
from decontext.pipeline.executors.workers import WorkerFacts
from decontext.pipeline.rows import RowResult

_RETRIES = 3


class WorkerLostError(RunError):
    """A worker died and is being replaced, so its group may be tried again."""


class Roster:
    """Lends out idle workers. One that is still starting gets no work, so a run never waits for it."""

    def __init__(self, handles: Sequence[Handle], facts: WorkerFacts, stand_in: Handle | None = None) -> None:
        """Each worker must have these `facts`. The `stand_in` is lent only until one of `handles` is ready."""
        self.handles, self.facts, self._stand_in = handles, facts, stand_in
        self._idle, self._turn, self._checked = SimpleQueue[Handle | None](), Lock(), set[object]()
        for handle in filter(None, [stand_in, *handles]):
            self._lend_when_ready(handle)

    @contextmanager
    def borrow(self) -> Iterator[Handle]:
        with self._turn:  # so that a thread cannot keep taking back the worker that it has just returned
            handle = self._idle.get()
        if handle is None:
            self._idle.put(None)
            raise CancelledError
        try:
            if handle.ready not in self._checked:
                self._check(handle.call("facts"))
                self._checked.add(handle.ready)
            yield handle
        finally:
            if handle is not self._stand_in or not any(other.ready.done() for other in self.handles):
                self._lend_when_ready(handle)

    def close(self) -> None:
        self._idle.put(None)  # wakes the threads that wait for a worker
        for handle in self.handles:
            handle.close()

    def _lend_when_ready(self, handle: Handle) -> None:
        handle.ready.add_done_callback(lambda _: self._idle.put(handle))

    def _check(self, facts: WorkerFacts) -> None:
        if facts.number_format != self.facts.number_format:
            raise RunError(
                f"One worker computes in {facts.number_format} and another in {self.facts.number_format}, so their "
                "rows would differ. Use machines of one kind, or --full-precision"
            )
        if facts != self.facts:
            raise RunError("A worker differs from this run. Give every machine the same decontext and model")


class WorkerPool:
    """Rewrites groups of rows. With `models`, the `workers` are feeders that share them."""

    def __init__(self, workers: Roster, models: Roster | None = None, *, device: str, on_gpu: bool) -> None:
        self.size, self.facts = len(workers.handles), (models or workers).facts
        self.device, self.on_gpu = device, on_gpu
        self._workers, self._models, self._threads = workers, models, ThreadPoolExecutor(self.size)

    def submit(self, items: Sequence[Item], store: ResolutionStore) -> Future[list[RowResult]]:
        """Start on a group. Its resolutions are taken from the store where they can be, and saved to it."""
        if self.size > 1 or not isinstance(self._workers.handles[0], InProcess):
            return self._threads.submit(self._rewrite, items, store)
        done = Future[list[RowResult]]()  # a lone worker needs no thread, and Ctrl-C then stops it at once
        done.set_result(self._rewrite(items, store))
        return done

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for roster in filter(None, [self._workers, self._models]):
            roster.close()
        self._threads.shutdown()

    def _rewrite(self, items: Sequence[Item], store: ResolutionStore) -> list[RowResult]:
        for _ in range(_RETRIES):
            with suppress(WorkerLostError):
                return self._try(items, store)
        return self._try(items, store)

    def _try(self, items: Sequence[Item], store: ResolutionStore) -> list[RowResult]:
        with self._workers.borrow() as worker:
            stored = store.find(worker.call("open", items))
            if self._models is None:
                result = worker.call("rewrite", stored)
            else:
                inputs = worker.call("encode", stored)
                with self._models.borrow() as model:
                    predictions = model.call("predict", inputs)
                result = worker.call("finish", predictions)
        store.save(result.resolutions)
        return result.rows
