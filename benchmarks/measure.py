"""What the benchmarks share: real answers, and the cost of a whole process."""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # peak resident memory of the largest process


def read_answers(path: Path, site: str | None = None) -> Iterator[str]:
    """From JSON Lines, plain or gzipped, with the fields `answer` and `site`."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from (row["answer"] for row in map(json.loads, lines) if site in (None, row.get("site")))


def write_answers(path: Path, answers: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"answer": answer}) + "\n" for answer in answers)
    return path


def measure(arguments: Sequence[object], checkout: Path | None = None) -> Cost:
    """Run Python with these arguments, start-up included. `-m decontext` takes the package in `checkout`, if given."""
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=log, stderr=log, cwd=checkout)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
    return Cost(time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def measure_run(answers: Iterable[str], *flags: object, checkout: Path | None = None) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        source = write_answers(Path(scratch, "answers.jsonl"), answers)
        command = ["-m", "decontext", "run", source, "--out", Path(scratch, "out"), "--device", "cpu", *flags]
        return measure(command, checkout)
