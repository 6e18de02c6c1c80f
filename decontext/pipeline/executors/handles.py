"""The ways to reach a worker on this machine. A new process imports this before it has set its threads."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any, Protocol

from decontext.errors import RunError

Builder = Callable[[], object]  # makes a worker, and can be pickled


class Handle(Protocol):
    """The way to one worker, which takes one call at a time."""

    ready: Future[Any]  # done once the worker has started, or has failed to

    def call(self, method: str, *arguments: object) -> Any: ...

    def close(self) -> None: ...


class InProcess:
    """The handle of a worker in this process."""

    def __init__(self, worker: object) -> None:
        self.worker, self.ready = worker, Future[Any]()
        self.ready.set_result(None)

    def call(self, method: str, *arguments: object) -> Any:
        return getattr(self.worker, method)(*arguments)

    def close(self) -> None:
        pass


class Subprocess:
    """The handle of a worker in a process of its own, which starts at once and ends when this process does."""

    def __init__(self, builder: Builder, threads: int = 1) -> None:
        context = multiprocessing.get_context("spawn")  # neither CUDA nor OpenMP survives a fork
        theirs, self._lifeline = context.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(1, context, _set_up, (theirs, threads))
        self.ready = self._executor.submit(_call_host, "build", builder)

    def call(self, method: str, *arguments: object) -> Any:
        try:
            self.ready.result()
            return self._executor.submit(_call_host, "call", method, *arguments).result()
        except BrokenExecutor:
            raise RunError("A worker process died, perhaps for want of memory. Try fewer --workers") from None

    def close(self) -> None:
        self._lifeline.close()
        self._executor.shutdown(cancel_futures=True)


class Host:
    """Keeps a worker in another process or on another machine, and passes calls on to it."""

    def build(self, builder: Builder) -> None:
        try:
            self._worker = builder()
        except Exception as error:
            raise RunError(f"A worker could not start: {error}") from error
        gc.freeze()  # or each full collection would walk through the model and its libraries

    def call(self, method: str, *arguments: object) -> Any:
        return getattr(self._worker, method)(*arguments)


_host = Host()


def _call_host(method: str, *arguments: object) -> Any:
    return getattr(_host, method)(*arguments)


def _set_up(lifeline: Connection, threads: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent reports it
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads)))
    Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()


def _exit_when_closed(lifeline: Connection) -> None:
    """End this process, even in mid-batch, once the parent has closed its end of the pipe or has been killed."""
    wait([lifeline])
    os._exit(0)
