"""A progress bar on standard error."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(description: str, total: int, unit: str, initial: int = 0) -> Any:
    """In a log file it redraws twice a minute instead of several times a second."""
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(
        desc=description,
        total=total,
        initial=initial,
        unit=f" {unit}",
        mininterval=interval,
        miniters=1,
        smoothing=0.05,
    )
