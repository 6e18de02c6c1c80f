"""The closing summary of a run."""

from pathlib import Path

from decontext.dataset.folder import BAD_ROWS, FAILURES
from decontext.pipeline.run import Report


def summarise(report: Report, out: Path) -> str:
    counts, manifest = report.manifest.statistics, report.manifest
    model, settings = manifest.model, manifest.settings
    order = {"train": 0, "validation": 1, "test": 2}
    splits = sorted(counts.rows_by_split.items(), key=lambda item: order.get(item[0], 3))
    fallback = f", since {model.fallback_from} could not be fetched" if model.fallback_from else ""
    lines = {
        "Resolver": settings.resolver + (f" ({model.name}{fallback})" if model.name else ""),
        "Rows": f"{counts.rows:,} ({', '.join(f'{split} {rows:,}' for split, rows in splits)})",
        "Resolved": f"{counts.mentions_resolved:,} mentions, of which {counts.pronouns_resolved:,} pronouns",
        "Edits": f"{counts.edits:,} in {counts.rows_changed:,} answers",
        "Failed": counts.rows_failed
        and f"{counts.rows_failed:,}, passed through unchanged and listed in {out / FAILURES}",
        "Malformed": manifest.bad_rows and f"{manifest.bad_rows:,}, set aside in {out / BAD_ROWS}",
        "Speed": report.words_per_second and f"{report.words_per_second:,.0f} words per second",
        "Output": str(out),
    }
    text = [f"{name:<10}{value}" for name, value in lines.items() if value]
    if counts.examples:
        text += [
            "",
            "For example:",
            *(f"  {before}[{old} -> {new}]{after}" for before, old, new, after in counts.examples),
        ]
    return "\n".join(text)
