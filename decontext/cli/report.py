"""`decontext report`."""

from decontext.cli import options
from decontext.cli.console import reporting, say


def report(folder: options.RunFolder) -> None:
    """Write DIR/report.html: one self-contained page of a run's chunks and edits, each shown in place."""
    with reporting():
        from decontext.report.page import write_report

        say(f"Wrote {write_report(folder)}")
