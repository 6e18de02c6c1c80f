"""Trials as rows of figures, as a table and as a plot."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from decontext.selection.evaluate.experiment import Trial
from decontext.selection.evaluate.measures import MEASURES, paired_interval, wilcoxon
from decontext.support.display import aligned
from decontext.support.files import atomic

ResultRow = dict[str, Any]


def result_rows(trials: Sequence[Trial]) -> list[ResultRow]:
    """Return a row of figures per trial, in percent. The difference, its interval and the tests are about accuracy."""
    rows = list(map(_row, trials))
    for (first, left), (second, right) in combinations(zip(trials, rows, strict=True), 2):
        if (first.selector, first.task_hash) == (second.selector, second.task_hash):
            left[f"p_vs_{second.run}"] = right[f"p_vs_{first.run}"] = _p_value(first.rewritten, second.rewritten)
    return rows


def _row(trial: Trial) -> ResultRow:
    seeds, questions, _ = trial.original.shape
    differences = 100 * (trial.rewritten - trial.original)[..., 0]
    row: ResultRow = {"run": trial.run, "selector": trial.selector, **trial.facts}
    row |= {"questions": questions, "seeds": seeds}
    for column, name in enumerate(MEASURES):
        for key, values in ((f"{name}_original", trial.original), (name, trial.rewritten)):
            row[key] = round(100 * float(values[..., column].mean()), 2)
    return row | {
        "difference": round(float(differences.mean()), 2),
        "interval": [round(bound, 2) for bound in paired_interval(differences)],
        "p": _p_value(trial.rewritten, trial.original),
    }


def _p_value(first: np.ndarray, second: np.ndarray) -> float:
    """Test whether two sets of measures differ in accuracy."""
    return float(f"{wilcoxon(first[..., 0].mean(0), second[..., 0].mean(0)):.3g}")


def result_table(rows: Sequence[ResultRow]) -> str:
    """Lay the rows out for the terminal, followed by the tests between runs that have the same pools."""
    lines = [["run", "selector", "questions", "accuracy", "change", "95% interval", "p", "MRR", "MAP"]]
    for row in rows:
        accuracy, mrr, average = (f"{row[f'{name}_original']:.1f} -> {row[name]:.1f}" for name in MEASURES)
        change = f"{row['difference']:+.1f}", "[{:+.1f}, {:+.1f}]".format(*row["interval"]), f"{row['p']:.3f}"
        lines.append([row["run"], row["selector"], f"{row['questions']:,}", accuracy, *change, mrr, average])
    pairs = [
        [first["run"], second["run"], first["selector"], f"{first[key]:.3f}"]
        for first, second in combinations(rows, 2)
        if first["selector"] == second["selector"] and (key := f"p_vs_{second['run']}") in first
    ]
    tests = [aligned([["run", "against", "selector", "Wilcoxon p"], *pairs], 3)] if pairs else []
    return "\n\n".join([aligned(lines, 2), *tests])


def save_plot(rows: Sequence[ResultRow], path: Path) -> None:
    """Plot each row's change in accuracy, with its interval. The suffix of `path` picks the format."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 1.2 + 0.28 * len(rows)), layout="constrained")
    axes = figure.subplots()
    selectors = list(dict.fromkeys(row["selector"] for row in rows))
    ordered = sorted(rows, key=lambda row: selectors.index(row["selector"]))
    for place, row in enumerate(ordered):
        colour = f"C{selectors.index(row['selector'])}"
        axes.plot(row["interval"], [place, place], color=colour)
        axes.plot(row["difference"], place, "o", color=colour)
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set_yticks(range(len(rows)), [f"{row['run']}, {row['selector']}" for row in ordered], parse_math=False)
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Change in accuracy, in points, with its 95% interval")
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as partial:
        figure.savefig(partial, format=path.suffix[1:], dpi=120)
