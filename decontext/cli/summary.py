"""The closing summary of a run."""

from pathlib import Path

from decontext.dataset.folder import BAD_ROWS, FAILURES
from decontext.pipeline.run import Report


def summarise(report: Report, out: Path) -> str:
    manifest, effort = report.manifest, report.effort
    counts, model = manifest.statistics, manifest.model
    order = {"train": 0, "validation": 1, "test": 2}
    splits = sorted(counts.rows_by_split.items(), key=lambda item: order.get(item[0], 3))
    fallback = f", since {model.fallback_from} could not be fetched" if model.fallback_from else ""
    lines = {"Resolver": manifest.settings.resolver + (f" ({model.name}{fallback})" if model.name else "")}
    if effort:
        workers = f", {effort.workers} workers" if effort.workers > 1 else ""
        lines["Device"] = f"{effort.device}, {model.number_format}{workers}"
    lines["Rows"] = f"{counts.rows:,} ({', '.join(f'{split} {rows:,}' for split, rows in splits)})"
    lines |= report.notes
    lines["Resolved"] = f"{counts.mentions_resolved:,} mentions, of which {counts.pronouns_resolved:,} pronouns"
    lines["Edits"] = f"{counts.edits:,} in {counts.rows_changed:,} answers"
    if manifest.settings.chunk_words:
        lines["Chunks"] = f"{counts.chunks:,}, of which {counts.chunks_that_carry:,} carry a sentence from outside"
    if counts.rows_failed:
        lines["Failed"] = f"{counts.rows_failed:,}, passed through unchanged and listed in {out / FAILURES}"
    if manifest.bad_rows:
        lines["Malformed"] = f"{manifest.bad_rows:,}, set aside in {out / BAD_ROWS}"
    if effort and effort.rows_reused:
        lines["Reused"] = f"stored resolutions for {effort.rows_reused:,} answers"
    if effort and effort.words:
        lines["Speed"] = f"{effort.words / effort.seconds:,.0f} words per second"
    lines["Output"] = str(out)
    text = [f"{name:<9} {value}" for name, value in lines.items()]
    if counts.examples:
        text += [
            "",
            "For example:",
            *(f"  {before}[{old} -> {new}]{after}" for before, old, new, after in counts.examples),
        ]
    return "\n".join(text)
