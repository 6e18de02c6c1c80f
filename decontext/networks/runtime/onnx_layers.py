"""Running BERT's layers in int8 through ONNX Runtime, from a graph that is converted once and kept in a cache."""

import hashlib
import logging
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np
import torch
import xxhash
from filelock import FileLock
from huggingface_hub import cached_assets_path
from torch import Tensor, nn

from decontext.networks.encoders.bert import Bert
from decontext.networks.encoders.lora import merge_adapters
from decontext.networks.runtime.smoothing import one_thread
from decontext.support.files import atomic

# Its official builds report usage to their maker, unless this is set when they are first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()

GRAPH_VERSION = 2

_log = logging.getLogger(__name__)
_starting = Lock()


class OnnxLayers(nn.Module):
    """Takes the place of a BERT's layers. Each segment runs alone and unpadded, so none can affect another."""

    def __init__(self, graph: Path | bytes) -> None:
        super().__init__()
        self.graph = graph
        self._sessions: dict[tuple[int, int], onnxruntime.InferenceSession] = {}
        self._session()  # now, so that its memory counts when workers are planned

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """[S, L, H] and [S, L] give [S, L, H]."""
        session, outputs = self._session(), torch.zeros_like(states)
        for row, length in enumerate(mask.sum(1).tolist()):
            (found,) = session.run(None, {"states": states[row, None, :length].numpy()})
            outputs[row, :length] = torch.from_numpy(found[0])
        return outputs

    def _session(self) -> onnxruntime.InferenceSession:
        """A session has a fixed number of threads, which follows PyTorch's, and they do not survive a fork."""
        key = os.getpid(), torch.get_num_threads()
        with _starting:
            # Earlier sessions stay: calls take turns between one thread and all, and freeing a parent's session
            # would wait for threads that this process does not have.
            if key not in self._sessions:
                self._sessions[key] = _start(self.graph, threads=key[1])
            return self._sessions[key]


def _start(graph: Path | bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # which starves a busy machine
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is already fused
    options.enable_mem_pattern = False  # which would keep a plan for every length
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@cache
def weight_levels() -> int:
    """The largest weight that this processor multiplies exactly. Without VNNI, an x86 saturates on large products."""
    size = 64

    def probe() -> bytes:
        from decontext.networks.runtime import onnx_graph  # takes a second, so only when the cache has no graph

        return onnx_graph.probe(size, 127)

    session = _start(_cached(f"probe-{GRAPH_VERSION}", probe), threads=1)
    (sums,) = session.run(None, {"states": np.ones((1, size, size), np.float32)})
    return 127 if np.allclose(sums, size) else 63


def use_onnx(encoder: nn.Module, bert: Bert, read_sample: Callable[[], object]) -> int:
    """Swap the layers of `bert`, which lies in `encoder`, and return the largest of their weights."""
    levels = weight_levels()

    @torch.no_grad()
    @one_thread()
    def convert() -> bytes:
        from decontext.networks.runtime import onnx_graph

        merge_adapters(bert)
        bert.encoder.fuse()
        return onnx_graph.convert(bert.encoder, read_sample, levels)

    identity = xxhash.xxh3_128(repr((GRAPH_VERSION, levels, vars(bert.config))).encode())
    for weight in encoder.state_dict().values():
        identity.update(weight.contiguous().numpy())
    bert.encoder = OnnxLayers(_cached(identity.hexdigest(), cache(convert)))
    return levels


def _cached(name: str, convert: Callable[[], bytes]) -> Path | bytes:
    """Find a graph in the cache, or put it there. A file is named after its hash too, so that damage shows."""
    try:
        folder = cached_assets_path("decontext", "int8", name)
        with FileLock(folder / "lock"):
            for path in folder.glob("*.onnx"):
                if path.stem == _content_hash(path):
                    return path
            path = folder / f"{xxhash.xxh3_128_hexdigest(convert())}.onnx"
            with atomic(path) as partial:
                partial.write_bytes(convert())
            return path
    except (OSError, ValueError) as error:  # the second is for a file in a folder's place
        _log.info("The int8 encoder cannot be kept in the cache, so every start converts it again: %s", error)
        return convert()


def _content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
