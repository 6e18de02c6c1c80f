"""Shrink a trained model into `resolvers/`, then set its default confidences and write its scores and its card.

    python scripts/bundle_model.py out/bert-coref-small small --data DATA

Weights become int8. What training left frozen is not stored again: an adapter's encoder comes from the Hub, and the
others share the bundled word pieces. Every figure is measured on the shrunken model. After a change to the rewriting
rules, name the bundled folder itself: its weights then stay as they are.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from decontext.corpora.read import find_split, read_documents
from decontext.model_folder.folder import SCORES
from decontext.model_folder.manifest import write_manifest
from decontext.resolvers.stored import load_folder, read_manifest
from decontext.rewriting.plan import Rules
from decontext.scoring.edits import count_resolvable, tally
from decontext.scoring.evaluation import Evaluation
from decontext.support.files import write_text
from decontext.support.locations import BUNDLED
from decontext.training.card import model_card
from decontext.training.recipe import read_recipe
from decontext.training.train import CARD, RECIPE, evaluate_resolver

CURVE = (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.995)  # minimum confidences


def curve(evaluation: Evaluation) -> dict[float, list[float]]:
    """Precision and recall of a run at each minimum confidence that leaves enough edits to judge by."""
    resolvable = sum(map(count_resolvable, evaluation.documents))
    runs = {
        t: tally(evaluation.pronoun_verdicts(Rules(min_confidence={"pronoun": t, "event": t})), resolvable)
        for t in CURVE
    }
    return {t: [round(run.precision, 1), round(run.recall, 1)] for t, run in runs.items() if run.edits >= 50}


def bundle(trained: Path, size: str, data: Path) -> None:
    recipe, manifest = read_recipe(trained / RECIPE), read_manifest(trained)
    folder = BUNDLED / recipe.resolver / size
    if trained.resolve() != folder.resolve():
        folder.mkdir(parents=True, exist_ok=True)
        manifest = load_folder(trained, manifest).save(folder, bundled=True)
        write_text(folder / RECIPE, (trained / RECIPE).read_text(encoding="utf-8"))
    resolver = load_folder(folder, manifest)
    resolver.prepare_for_inference("auto")

    def evaluate(corpus: str, split: str) -> Evaluation:
        return evaluate_resolver(resolver, read_documents(find_split(data, corpus, split)))

    dev, test = evaluate("cqa", "dev"), evaluate("cqa", "test")
    rules = Rules(min_confidence={**manifest.min_confidence, **dev.choose_min_confidence()})
    write_manifest(folder, replace(manifest, min_confidence=dict(rules.min_confidence)))
    scores = {"cqa.dev": dev.scores(rules), "cqa.test": test.scores(rules)}
    for corpus in ["ontogum", "gap", "winogender", *(["ecbplus"] if recipe.resolver == "event-coref" else [])]:
        scores[f"{corpus}.test"] = evaluate(corpus, "test").scores(rules)
    write_text(folder / SCORES, json.dumps(scores | {"curve": curve(test)}, indent=1) + "\n")
    write_text(folder / CARD, model_card(size, recipe, rules.min_confidence, scores, licence="cc-by-sa-4.0"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trained", type=Path, help="a folder that `decontext train` finished")
    parser.add_argument("size", help="its name for --model")
    parser.add_argument("--data", type=Path, required=True, help="the folder of labelled corpora")
    bundle(**vars(parser.parse_args()))
