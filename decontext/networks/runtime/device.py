"""Choosing where a network runs."""

import logging
import re
from functools import cache

import torch

from decontext.errors import DecontextError

_log = logging.getLogger(__name__)


def choose_device(name: str) -> torch.device:
    """Turn auto, cpu, cuda, cuda:N or mps into a device that exists and works."""
    if name == "auto":
        return _best_device()
    if not re.fullmatch(r"cpu|mps|cuda(:(0|[1-9]\d?))?", name):
        raise DecontextError(f"Unknown device {name!r}. Use auto, cpu, cuda, cuda:N or mps.")
    device = torch.device(name)
    missing_cuda = device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count()
    if missing_cuda or (device.type == "mps" and not torch.backends.mps.is_available()):
        raise DecontextError(f"PyTorch finds no {name} device on this machine. Use --device cpu or auto.")
    if device.type == "cuda" and (fault := _cuda_fault(device)):
        raise DecontextError(f"{fault} Or use --device cpu.")
    return device


@cache
def _best_device() -> torch.device:
    if torch.cuda.device_count():
        if not (fault := _cuda_fault(torch.device("cuda"))):
            return torch.device("cuda")
        _log.warning("Using the CPU. %s", fault)
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def _cuda_fault(device: torch.device) -> str | None:
    """Run one kernel. A GPU is counted even where its driver is too old, or this build has no kernels for it."""
    try:
        torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        reason = str(error).strip().split("\n")[0].rstrip(".")
        return (
            f"PyTorch {torch.__version__} cannot use this machine's GPU: {reason}. "
            "Install a build that fits the card and its driver."
        )
    return None
