"""Resume state: the tuned weights, the optimiser's moments and the step, in one safetensors file."""

from collections import defaultdict
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.optim import Optimizer

from decontext.errors import DecontextError
from decontext.networks.base import Network
from decontext.support.files import atomic

FORMAT_VERSION = 1


def save_checkpoint(path: Path, model: Network, optimizer: Optimizer, step: int, fingerprint: str) -> None:
    tensors = {f"model/{name}": weight.detach() for name, weight in model.tuned_weights().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    metadata = {"format_version": str(FORMAT_VERSION), "step": str(step), "fingerprint": fingerprint}
    with atomic(path) as partial:
        save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, partial, metadata)


def load_checkpoint(path: Path, model: Network, optimizer: Optimizer, fingerprint: str) -> int:
    """Restore the state in `path`, if there is any, and return the number of finished steps."""
    if not path.exists():
        return 0
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        tensors = load_file(path)
    except SafetensorError as error:
        raise DecontextError(f"{path} is damaged ({error}). Start afresh with --overwrite.") from error
    if metadata.get("format_version") != str(FORMAT_VERSION):
        raise DecontextError(f"{path} was written by a newer decontext. Upgrade, or start afresh with --overwrite.")
    if metadata["fingerprint"] != fingerprint:
        raise DecontextError(
            f"{path.parent} was trained with another recipe or data. Choose another --out, or --overwrite."
        )
    for name, weight in model.tuned_weights().items():
        weight.data.copy_(tensors.pop(f"model/{name}"))
    state: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for key, value in tensors.items():
        index, name = key.split("/")
        state[int(index)][name] = value.clone()
    optimizer.load_state_dict({"state": dict(state), "param_groups": optimizer.state_dict()["param_groups"]})
    return int(metadata["step"])
