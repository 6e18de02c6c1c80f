"""Whole-process speed on a CPU, beside the bare encoders and fastcoref's F-coref. Run it on idle cores."""

import argparse
import os
import tempfile
from itertools import islice
from pathlib import Path

from measure import Cost, measure, measure_run, read_answers, write_answers
from stages import time_stages

FCOREF = Path(__file__).with_name("fcoref.py")
STAGE_SAMPLE = 8  # stages are timed on every eighth answer


def count_words(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


def start_up(*arguments: str) -> float:
    return min(measure(["-m", "decontext", *arguments]).seconds for _ in range(3))


def main(
    answers: Path, site: str | None, count: int | None, models: list[str], resolvers: list[str], budgets: list[int]
) -> None:
    texts, cores = list(islice(read_answers(answers, site), count)), len(os.sched_getaffinity(0))
    words, sample = count_words(texts), texts[::STAGE_SAMPLE]

    def report(name: str, cost: Cost) -> None:
        print(f"| {name} | {cost.seconds:.1f} | {words / cost.seconds:,.0f} | {cost.megabytes:,.0f} |", flush=True)

    print(f"`decontext --help`: {start_up('--help'):.2f} s")
    for model in models:
        print(f"`decontext rewrite --model {model}`: {start_up('rewrite', 'Fix it.', '--model', model):.1f} s")
    print(f"{len(texts):,} answers, {words:,} words\n\n| | Seconds | Words per second | Peak MB |\n|---|--:|--:|--:|")
    stages = {}
    for model in models:
        report(f"bert-coref, {model}", measure_run(texts, "--model", model))
        stages[model] = time_stages(model, sample, cores)
        print(f"| Its bare encoder | | {cores * count_words(sample) / stages[model]['Encoder']:,.0f} | |", flush=True)
    for resolver in resolvers:
        report(resolver, measure_run(texts, "--resolver", resolver))
    with tempfile.TemporaryDirectory() as scratch:
        source = write_answers(Path(scratch, "answers.jsonl"), texts)
        if budgets:
            measure([FCOREF, scratch])
        for budget in budgets:
            report(f"F-coref, batch budget {budget:,}", measure([FCOREF, scratch, source, budget]))
    for model, seconds in stages.items():
        print(f"\n{model}:", ", ".join(f"{stage} {spent / seconds.total():.1%}" for stage, spent in seconds.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path, help="JSON Lines with an `answer` field")
    parser.add_argument("--site", help="keep the rows whose `site` field is this")
    parser.add_argument("--count", type=int, help="how many answers to take; by default all")
    parser.add_argument("--models", nargs="*", default=["small", "base"])
    parser.add_argument("--resolvers", nargs="*", default=["rule-based", "deep-coref", "e2e-coref", "event-coref"])
    parser.add_argument("--budgets", nargs="*", type=int, default=[2500], help="fastcoref's tokens per batch")
    main(**vars(parser.parse_args()))
