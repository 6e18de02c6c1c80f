"""An object that lives in a process of its own, which ends when this one does."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from decontext.errors import RunError


class Child:
    def __init__(self, threads: int, build: Callable[..., object], *arguments: object) -> None:
        context = multiprocessing.get_context("spawn")  # neither CUDA nor OpenMP survives a fork
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, threads), daemon=True)
        self._building: tuple[object, ...] | None = (build, arguments)
        self._process.start()
        theirs.close()

    def wait(self) -> None:
        """Until the object is built."""
        if self._building is not None:
            self._ask(self._building)
            self._building = None

    def call(self, method: str, *arguments: object) -> Any:
        self.wait()
        return self._ask((method, arguments))

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _ask(self, message: object) -> Any:
        try:
            self._connection.send(message)
            failed, result = self._connection.recv()
        except (EOFError, OSError):
            raise RunError("A worker process died, perhaps for want of memory. Try fewer --workers") from None
        if failed:
            raise RunError(f"A worker process failed: {result}")
        return result


def _serve(connection: Connection, threads: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent reports it
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads)))
    target = None
    reply: tuple[bool, Any]
    with suppress(EOFError, OSError):  # the parent is gone
        while True:
            action, arguments = connection.recv()
            try:
                if target is None:
                    target, reply = action(*arguments), (False, None)
                else:
                    reply = False, getattr(target, action)(*arguments)
            except Exception as error:
                reply = True, str(error) or type(error).__name__
            connection.send(reply)
