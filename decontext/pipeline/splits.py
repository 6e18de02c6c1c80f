"""Splitting by a stable hash, so that a question's answers stay together and a larger dump moves none of them."""

import hashlib
import math
import re

from decontext.errors import DecontextError
from decontext.sources.source import Batches, Source
from decontext.sources.tables.scan import by_split

Ratios = tuple[float, float, float]

DUMP_RATIOS: Ratios = (0.7, 0.15, 0.15)


def parse_ratios(text: str) -> Ratios:
    """Read "80/10/10" or "0.8,0.1,0.1"."""
    try:
        train, validation, test = shares = [float(part) for part in re.split(r"[\s/,:]+", text.strip())]
    except ValueError:
        shares = []
    if not shares or min(shares) < 0 or not 0 < (total := sum(shares)) < math.inf:
        raise DecontextError(
            f"--split-ratios takes the shares of train, validation and test, such as 80/10/10, not {text!r}."
        )
    return round(train / total, 9), round(validation / total, 9), round(test / total, 9)


def split_of(key: object, ratios: Ratios) -> str:
    point = int.from_bytes(hashlib.sha256(str(key).encode()).digest()[:6]) / 2**48
    return "train" if point < ratios[0] else "test" if point >= 1 - ratios[2] else "validation"


def split_batches(source: Source, ratios: Ratios | None) -> Batches:
    """The source's rows under their final splits. The key is the question's id, or else its text, or the answer."""
    columns = source.columns
    keys = [name for name in (columns.question_id, columns.question, columns.answer) if name]
    for split, table in source.batches():
        if ratios is None:
            yield split, table
        else:
            rows = zip(*(table[name].to_pylist() for name in keys), strict=True)
            yield from by_split(
                table, [split_of(next((key for key in row if key not in (None, "")), ""), ratios) for row in rows]
            )
