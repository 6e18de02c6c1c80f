"""Writing a run's training layouts into a folder of their own."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from decontext.dataset.folder import OutputFolder, read_manifest
from decontext.dataset.manifest import ExportRecord
from decontext.errors import DecontextError
from decontext.selection.choices import Layout
from decontext.selection.corpus import Corpus
from decontext.selection.export.beir import write_beir
from decontext.selection.export.layouts import LAYOUTS, ExportSource
from decontext.selection.run_rows import write_records
from decontext.support.files import locked

_SHARD_ROWS = 20_000
_LIST_ROWS = 1000  # a reranking row holds a whole pool's texts

_log = logging.getLogger(__name__)


def choose_layouts(corpus: Corpus, named: Sequence[Layout]) -> list[Layout]:
    """Return the named layouts, or else all that the run allows. Refuse those that it cannot fill."""
    if not named and not corpus.has_questions:
        _log.warning("The run has no questions, so only its sentences are exported.")
        return [Layout.SENTENCES]
    layouts = list(dict.fromkeys(named or Layout))
    if layouts != [Layout.SENTENCES] and not corpus.questions:
        raise DecontextError(f"No question in {corpus.folder} has a correct answer.")
    return layouts


def export(source: ExportSource, layouts: Sequence[Layout], out: Path) -> dict[str, int]:
    """Write the layouts in place of any export in `out`, and return each one's number of rows."""
    run = source.corpus.manifest
    with locked(out):
        if (earlier := read_manifest(out)) and not earlier.export:
            raise DecontextError(f"{out} holds a run. Choose another --out.")
        details = ExportRecord(run_hash=run.content_hash, rewritten=source.rewritten, negatives=source.negatives)
        folder = OutputFolder(out, replace(run, finished=False, files=[], pools=None, export=details), overwrite=True)
        counts = {str(layout): _write(source, layout, folder) for layout in layouts}
        folder.manifest.export = replace(details, rows=counts)
        folder.finish()
        return counts


def _write(source: ExportSource, layout: Layout, folder: OutputFolder) -> int:
    """Write one layout, and return its number of rows."""
    if layout == Layout.BEIR:
        return write_beir(source, folder.reserve)
    records, schema = LAYOUTS[layout]
    return write_records(
        folder, layout, records(source), schema, _LIST_ROWS if layout == Layout.RERANKING else _SHARD_ROWS
    )
