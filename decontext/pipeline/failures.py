"""Telling a fault of one text, which passes through unchanged, from a fault of the machine, which stops the run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from decontext.engine import Engine, Item
from decontext.errors import DecontextError, RunError

T = TypeVar("T")

# By name, since a feeder does not import PyTorch.
_MACHINE_FAULTS = {"MemoryError", "OSError", "OutOfMemoryError", "AcceleratorError"}
_HARMLESS = Item("The pump leaks. Fix it.")


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a text that could not be processed."""

    reason: str


def attempt(step: Callable[..., T], *arguments: object) -> T | Failure:
    """Return what the step returns, or a `Failure` if it raises. A fault of the machine becomes a `RunError`."""
    try:
        return step(*arguments)
    except RunError:
        raise
    except Exception as error:  # whatever goes wrong with one text must not end a run of hours
        reason = (str(error) if isinstance(error, DecontextError) else f"{type(error).__name__}: {error}")[:500]
        # PyTorch reports a lack of main memory as a plain RuntimeError.
        if _MACHINE_FAULTS & {kind.__name__ for kind in type(error).__mro__} or "DefaultCPUAllocator" in reason:
            raise RunError(f"The machine failed, not a text: {reason}") from error
        return Failure(reason)


def predict_each(engine: Engine, inputs: Sequence[Any]) -> list[Any]:
    """Return a prediction or a `Failure` for each input. A batch that fails is halved to find the texts at fault."""
    predictions = attempt(engine.predict, inputs) if inputs else []
    if not isinstance(predictions, Failure):
        return predictions
    if isinstance(broken := attempt(engine.resolve, [_HARMLESS]), Failure):
        raise RunError(f"The resolver fails on any text: {broken.reason}")
    if len(inputs) == 1:
        return [predictions]
    middle = len(inputs) // 2
    return predict_each(engine, inputs[:middle]) + predict_each(engine, inputs[middle:])
