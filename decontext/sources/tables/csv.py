"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from decontext.sources.source import ReadLog, ReadOptions
from decontext.sources.streams import MAX_RECORD, format_suffix, open_text, read_lines
from decontext.sources.tables.header import HEADER_ROWS, GridRow, find_header, grid_tables, is_blank, looks_like_data

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_BY_RARITY_IN_PROSE = ",;|\t"
_SAMPLE_LINES = 200
_PREVIEW_MARGIN = 10_000  # lines after a preview that are searched for signs of quoting


def read_delimited(path: Path, options: ReadOptions, log: ReadLog) -> Iterator[pa.Table]:
    with open_text(path, options, log) as stream:
        lines = read_lines(stream, path)
        sample = list(islice(lines, _SAMPLE_LINES))
        delimiter = _delimiter(sample, path, options)
        # "id, answer" puts a space before each cell, and before the quote that opens one.
        spaced = delimiter != "\t" and _is_spaced(sample, delimiter, options)
        quoted = delimiter != "\t" or not _is_unquoted(path, options, log)
        rows = _rows(chain(sample, lines), delimiter, path, log, spaced=spaced, quoted=quoted)
        yield from grid_tables(rows, path, options, log, ragged=False)


def is_delimited(path: Path, options: ReadOptions, log: ReadLog) -> bool:
    """Whether a text starts like a table and not like prose, which is full of commas too."""
    with open_text(path, options, log) as stream:
        sample = list(islice(read_lines(stream, path), _SAMPLE_LINES))
    delimiter = _delimiter(sample, path, options)
    rows = _sample_rows(sample, delimiter)
    header = find_header(rows, options)
    if len(rows) < 2:
        return False
    first, *others = (cells for _, cells in rows[header or 0 :])
    as_wide = sum(len(cells) == len(first) for cells in others)
    if header is not None:
        return header == 0 if len(first) == 1 else 2 * as_wide >= len(others)
    # Tabs can also indent paragraphs, and then the first column is empty.
    has_columns = bool(first[0].strip()) if delimiter == "\t" else not looks_like_data(first) and len(others) > 1
    return has_columns and len(first) > 1 and as_wide == len(others)


def _sample_rows(sample: list[str], delimiter: str) -> list[GridRow]:
    """Split the first lines into cells, leniently, and return the rows in which a header is sought."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    reader, rows, line = csv.reader(sample, delimiter=delimiter), [], 1
    with suppress(csv.Error):
        for cells in reader:
            if not is_blank(cells):
                rows.append((line, cells))
            line = reader.line_num + 1
    return rows[:HEADER_ROWS]


def _delimiter(sample: list[str], path: Path, options: ReadOptions) -> str:
    """Find the delimiter. Excel's `sep=` line states it, and is then blanked in the sample."""
    if sample and (declared := _SEPARATOR_LINE.fullmatch(sample[0])):
        sample[0] = "\n"
        return declared[1]

    def fitness(delimiter: str) -> tuple[int, int]:
        """Rate a delimiter. Prose is full of commas, so the best one sets an answer column apart in the header."""
        rows = _sample_rows(sample, delimiter)
        widths = [len(cells) for _, cells in rows]
        if (header := find_header(rows, options)) is not None:
            return 2, widths[header]
        # The last row of a full sample may be cut short.
        if len(set(widths[:-1] if len(sample) == _SAMPLE_LINES else widths)) == 1 and widths[0] > 1:
            return 1, _BY_RARITY_IN_PROSE.index(delimiter)
        return 0, min(widths[-3:], default=0)

    return max("\t,;|" if format_suffix(path) in (".tsv", ".tab") else ",;\t|", key=fitness)


def _is_spaced(sample: list[str], delimiter: str, options: ReadOptions) -> bool:
    """Whether a space follows each delimiter in the header and the first row, but for those before a quote."""
    rows = _sample_rows(sample, delimiter)
    rows = rows[find_header(rows, options) or 0 :][:2]
    unquoted = [cell for _, cells in rows for cell in cells[1:] if cell and not {delimiter, '"', "\n"} & set(cell)]
    is_table = all(len(cells) > 1 for _, cells in rows)
    return is_table and bool(rows) and rows[0][1][1].startswith(" ") and all(cell.startswith(" ") for cell in unquoted)


def _is_unquoted(path: Path, options: ReadOptions, log: ReadLog) -> bool:
    """Whether a TSV file was written without quoting: every line has as many cells, and some quote has no partner."""
    with open_text(path, options, log) as stream:
        widths, stray_quote = set(), False
        for line in islice(read_lines(stream, path), options.limit and options.limit + _PREVIEW_MARGIN):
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
    lines: Iterable[str], delimiter: str, path: Path, log: ReadLog, *, spaced: bool, quoted: bool
) -> Iterator[GridRow]:
    """Yield the rows. After a broken quote, reading goes on from the record's second line, so a fault costs a line."""
    fresh, number = iter(lines), 1
    again: list[str] = []  # lines to read once more, the next one last
    record: list[str] = []

    def recording() -> Iterator[str]:
        while (line := again.pop() if again else next(fresh, None)) is not None:
            record.append(line)
            yield line

    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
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
            log.bad_rows.add(path, number, f"its quotes do not pair up ({error})", record[0])
            again += reversed(record[1:])
            number += 1
            record.clear()
