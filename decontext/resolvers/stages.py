"""Resolving in three steps, so that other processes can do the first and the last while a GPU does the second."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from decontext.resolution import Resolution


@dataclass(frozen=True)
class Runtime:
    """Where a loaded resolver computes, and in which number format."""

    device: str = "cpu"
    number_format: str = "float32"


class HostStages(Protocol):
    """The steps before and after the model. They can be pickled, and need no PyTorch."""

    def encode(self, text: str) -> Any:
        """Return the model's input for one text."""
        ...

    def decode(self, model_input: Any, prediction: Any) -> Resolution: ...


class StagedResolver(Protocol):
    """A resolver as the engine runs it."""

    @property
    def stages(self) -> HostStages: ...

    def predict(self, inputs: Sequence[Any]) -> list[Any]:
        """Run the model on a batch of prepared inputs, and return a prediction for each."""
        ...
