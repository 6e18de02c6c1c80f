"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from decontext.sources.source import BadRows, ReadOptions
from decontext.sources.streams import MAX_RECORD, format_suffix, open_text, read_lines
from decontext.sources.tables.header import HEADER_ROWS, GridRow, find_header, grid_tables, is_blank

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_SAMPLE_LINES = 200


def read_delimited(path: Path, options: ReadOptions, bad: BadRows) -> Iterator[pa.Table]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    with open_text(path, options.encoding) as stream:
        lines = read_lines(stream, path)
        sample = list(islice(lines, _SAMPLE_LINES))
        if sample and (declared := _SEPARATOR_LINE.fullmatch(sample[0])):
            delimiter, sample[0] = declared.group(1), "\n"
        else:
            delimiter = _detect_delimiter(
                sample, "\t,;|" if format_suffix(path) in (".tsv", ".tab") else ",;\t|", options
            )
        # "id, answer" puts a space before each cell, and before the quote that opens one.
        spaced = delimiter != "\t" and _is_spaced(sample, delimiter, options)
        quoted = delimiter != "\t" or not _is_unquoted(path, options)
        rows = _rows(chain(sample, lines), delimiter, path, bad, spaced=spaced, quoted=quoted)
        yield from grid_tables(rows, path, options, bad, ragged=False)


def _sample_rows(sample: list[str], delimiter: str) -> list[GridRow]:
    rows: list[GridRow] = []
    with suppress(csv.Error):
        rows += ((0, cells) for cells in csv.reader(sample, delimiter=delimiter) if not is_blank(cells))
    return rows[:HEADER_ROWS]


def _detect_delimiter(sample: list[str], candidates: str, options: ReadOptions) -> str:
    """Choose the delimiter by the header, since prose is full of commas: the right one sets an answer column apart."""

    def fitness(delimiter: str) -> tuple[bool, int]:
        rows = _sample_rows(sample, delimiter)
        if (header := find_header(rows, options)) is not None:
            return True, len(rows[header][1])
        return False, min((len(cells) for _, cells in rows[-3:]), default=0)

    return max(candidates, key=fitness)


def _is_spaced(sample: list[str], delimiter: str, options: ReadOptions) -> bool:
    rows = _sample_rows(sample, delimiter)
    rows = rows[find_header(rows, options) or 0 :][:2]
    return all(cell.startswith(" ") for _, cells in rows for cell in cells[1:] if cell) and all(
        len(cells) > 1 for _, cells in rows
    )


def _is_unquoted(path: Path, options: ReadOptions) -> bool:
    """Whether a TSV file was written without quoting: every line has as many cells, and some quote has no partner."""
    with open_text(path, options.encoding) as stream:
        widths, stray_quote = set(), False
        for line in read_lines(stream, path):
            if "\t" in line:
                cells = line.rstrip("\r\n").split("\t")
                widths.add(len(cells))
                stray_quote |= any(
                    cell.startswith('"') and not re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in cells
                )
            elif widths and line.strip():
                return False
    return stray_quote and len(widths) == 1


def _rows(
    lines: Iterable[str], delimiter: str, path: Path, bad: BadRows, *, spaced: bool, quoted: bool
) -> Iterator[GridRow]:
    """Yield the rows. After a broken quote, reading goes on from the record's second line, so a fault costs a line."""
    fresh, number = iter(lines), 1
    again: list[str] = []  # lines to read once more, the next one last
    record: list[str] = []

    def recording() -> Iterator[str]:
        while (line := again.pop() if again else next(fresh, None)) is not None:
            record.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(
                recording(),
                delimiter=delimiter,
                strict=True,
                skipinitialspace=spaced,
                quotechar='"' if quoted else None,
            ):
                yield number, cells
                number += len(record)
                record.clear()
            return
        except csv.Error as error:
            bad.add(path, number, f"its quotes do not pair up ({error})", record[0])
            again += reversed(record[1:])
            number += 1
            record.clear()
