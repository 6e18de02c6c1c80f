"""Train event-coref's variants on one budget, and print Tables 3 and 4 of Lu and Ng (2021) for ECB+.

    python scripts/compare_events.py resolvers/event-coref/ablation.toml --data DATA

Each document is read up to its last labelled sentence. After a stop, the same command resumes.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from decontext.corpora.read import find_split, read_documents
from decontext.engine import Engine
from decontext.model_folder.folder import MANIFEST
from decontext.scoring.coreference import coreference_figures
from decontext.scoring.evaluation import evaluate
from decontext.scoring.events import event_counts, event_figures, figures_of
from decontext.settings import Settings
from decontext.support.files import write_text
from decontext.training.train import train

CORPUS, RESAMPLES = "ecbplus", 2000
VARIANTS = {
    "BL": ("none", "none", "features"),
    "GF": ("gold-feature", "none", "features"),
    "PF": ("predicted-feature", "none", "features"),
    "HC": ("hard-constraint", "none", "features"),
    "SC": ("soft-constraint", "none", "features"),
    "SC + IF": ("soft-constraint", "independent", "features"),
    "SC + IC": ("soft-constraint", "independent", "constraint"),
    "SC + JF": ("soft-constraint", "joint", "features"),
    "SC + JC": ("soft-constraint", "joint", "constraint"),
}
SHOWN = ("event_muc_f1", "trigger_precision", "trigger_recall", "trigger_f1", "conll_f1", "entity_mention_f1")


def measure(name: str, recipe: Path, data: Path, out: Path) -> dict:
    folder = out / name.replace(" + ", "-")
    if not (path := folder.with_suffix(".json")).exists():
        if not (folder / MANIFEST).exists():
            table = '\n[events]\ndependency = "{}"\nentities = "{}"\nentity_use = "{}"\n'.format(*VARIANTS[name])
            write_text(folder.with_suffix(".toml"), recipe.read_text(encoding="utf-8") + table)
            train(folder.with_suffix(".toml"), data, folder)
        engine = Engine(Settings(resolver="event-coref", model=str(folder)))
        write_text(path, json.dumps({split: score(engine, data, split) for split in ("dev", "test")}))
    return json.loads(path.read_text())


def score(engine: Engine, data: Path, split: str) -> dict:
    documents = [
        replace(document, text=document.text[: max((end for _, end in document.labelled), default=0)])
        for document in read_documents(find_split(data, CORPUS, split))
    ]
    resolved = list(zip(documents, (item.resolution for item in evaluate(engine, documents).texts), strict=True))
    figures = event_figures(resolved)
    figures |= coreference_figures(resolved) if figures["entity_mention_f1"] else {}
    return figures | {"counts": [event_counts(*pair).tolist() for pair in resolved]}


def resampled(counts: list, figure: str) -> np.ndarray:
    """The same documents are drawn for every variant, so differences are paired."""
    draws = np.random.default_rng(0).multinomial(len(counts), [1 / len(counts)] * len(counts), RESAMPLES)
    return np.array([figures_of(total)[figure] for total in np.tensordot(draws, counts, 1)])


def compare(recipe: Path, data: Path, out: Path, variants: list[str]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    results = {name: measure(name, recipe, data, out) for name in variants}
    first = results[variants[0]]["test"]
    baseline = resampled(first["counts"], "avg_f")
    print("| Variant | Dev AVG-F | AVG-F | Against the first | Same lemma |", " | ".join(SHOWN), "|")
    for name, result in results.items():
        test = result["test"]
        draws = resampled(test["counts"], "avg_f")
        cells = [
            f"{result['dev']['avg_f']:.1f}",
            "{:.1f} [{:.1f}, {:.1f}]".format(test["avg_f"], *np.percentile(draws, [2.5, 97.5])),
            "{:+.1f} [{:+.1f}, {:+.1f}]".format(
                test["avg_f"] - first["avg_f"], *np.percentile(draws - baseline, [2.5, 97.5])
            ),
            *("" if test.get(key) is None else f"{test[key]:.1f}" for key in ("same_lemma_avg_f", *SHOWN)),
        ]
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recipe", type=Path, help="an event-coref recipe without [events]")
    parser.add_argument("--data", type=Path, required=True, help="the folder of labelled corpora")
    parser.add_argument("--out", type=Path, default=Path("out/event-variants"))
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    compare(**vars(parser.parse_args()))
