"""The cores and the memory that this process may use. In a container they are less than the machine has."""

import math
import os
from pathlib import Path

import psutil

CONTROL_GROUP = Path("/sys/fs/cgroup")  # where Linux shows a container its limits, in one of two layouts


def usable_cpus() -> int:
    """Count the logical cores within the process's affinity, the container's quota and OMP_NUM_THREADS."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for quota in (_numbers("cpu.max"), _numbers("cpu/cpu.cfs_quota_us") + _numbers("cpu/cpu.cfs_period_us")):
        if len(quota) == 2:  # microseconds allowed, per so many; without a limit the first is no count
            limits.append(math.ceil(quota[0] / quota[1]))
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        limits.append(int(asked))
    return max(min(limits), 1)


def free_memory() -> int:
    """Return the bytes that new processes can have."""
    limits = _numbers("memory.max") + _numbers("memory/memory.limit_in_bytes")
    return min([psutil.virtual_memory().available, *(limit - own_memory() for limit in limits)])


def own_memory() -> int:
    return psutil.Process().memory_info().rss


def _numbers(name: str) -> list[int]:
    try:
        return [int(word) for word in (CONTROL_GROUP / name).read_text().split() if word.isdecimal()]
    except OSError:
        return []
