"""Whole-process speed on a CPU, beside another version and fastcoref's F-coref. Run it on idle cores."""

import argparse
import os
import tempfile
from itertools import islice
from pathlib import Path

from measure import Cost, measure, measure_run, read_answers, write_answers
from stages import time_stages

FCOREF = Path(__file__).with_name("fcoref.py")
STAGE_SAMPLE = 16  # stages are timed on every sixteenth answer


def start_up(*arguments: str, checkout: Path | None = None) -> float:
    return min(measure(["-m", "decontext", *arguments], checkout).seconds for _ in range(3))


def versions(model: str, other: Path | None) -> dict[str, Path | None]:
    """Return, by name, the checkouts that have this model. None stands for the installed package."""
    found: dict[str, Path | None] = {f"bert-coref `{model}`": None}
    if other and (other / "resolvers/bert-coref" / model).is_dir():
        found[f"bert-coref `{model}` of {other.name}"] = other
    return found


def main(given: argparse.Namespace) -> None:
    texts = list(islice(read_answers(given.answers, given.site), 0, None, given.every))
    words = sum(len(text.split()) for text in texts)

    def report(name: str, cost: Cost, cold: str = "") -> None:
        figures = f"{cost.seconds:.1f} | {words / cost.seconds:,.0f} | {cost.megabytes:,.0f}"
        print(f"| {name} | {figures} | {cold} |", flush=True)

    print(f"`decontext --help`: {start_up('--help'):.2f} s\n{len(texts):,} answers, {words:,} words\n")
    print("| | Seconds | Words per second | Peak MB | `rewrite` from cold, seconds |\n|---|--:|--:|--:|--:|")
    for model in given.models:
        for name, checkout in versions(model, given.other).items():
            cold = start_up("rewrite", "Fix it.", "--model", model, checkout=checkout)  # which also fills the caches
            report(name, measure_run(texts, "--model", model, checkout=checkout), f"{cold:.1f}")
    for model in given.chunking:
        report(f"bert-coref `{model}`, with chunks", measure_run(texts, "--model", model, "--chunk-words", 100))
    for resolver in given.resolvers:
        report(resolver, measure_run(texts, "--resolver", resolver))
    with tempfile.TemporaryDirectory() as scratch:
        source = write_answers(Path(scratch, "answers.jsonl"), texts)
        if given.budgets:
            measure([FCOREF, scratch])
        for budget in given.budgets:
            report(f"F-coref, batch budget {budget:,}", measure([FCOREF, scratch, source, budget]))
    for model in given.stages:
        seconds = time_stages(model, texts[::STAGE_SAMPLE], len(os.sched_getaffinity(0)))
        print(f"\n{model}:", ", ".join(f"{stage} {spent / seconds.total():.1%}" for stage, spent in seconds.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path, help="JSON Lines with an `answer` field")
    parser.add_argument("--site", help="keep the rows whose `site` field is this")
    parser.add_argument("--every", type=int, default=1, help="take only every so many answers")
    parser.add_argument("--other", type=Path, help="a checkout of another version, whose models are timed too")
    parser.add_argument("--models", nargs="*", default=["small", "base", "large"])
    parser.add_argument("--chunking", nargs="*", default=["base"], help="models to time with --chunk-words 100")
    parser.add_argument("--stages", nargs="*", default=["small", "base"], help="models whose time to break down")
    parser.add_argument("--resolvers", nargs="*", default=["rule-based", "deep-coref", "e2e-coref", "event-coref"])
    parser.add_argument("--budgets", nargs="*", type=int, default=[2500], help="fastcoref's tokens per batch")
    main(parser.parse_args())
