"""Shrink a trained model into `resolvers/`, then set its default confidences and write its scores and its card.

    python scripts/bundle_model.py out/bert-coref-small small --data DATA

Weights become int8. What training left frozen is not stored again: an adapter's encoder comes from the Hub, and the
others share the bundled word pieces. Every figure is measured on the shrunken model. After a change to the rewriting
rules, name the bundled folder itself: its weights then stay as they are, and so do the scores that you skip. No rule
bears on GAP or Winogender.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from decontext.corpora.read import find_split, read_documents
from decontext.engine import Engine
from decontext.model_folder.folder import SCORES
from decontext.model_folder.manifest import write_manifest
from decontext.resolvers.registry import load_resolver
from decontext.resolvers.stored import load_folder, read_manifest
from decontext.rewriting.kinds import same_for_all
from decontext.rewriting.plan import Rules
from decontext.scoring.edits import count_resolvable, tally
from decontext.scoring.evaluation import Evaluation, evaluate
from decontext.settings import Settings
from decontext.support.files import write_text
from decontext.support.locations import BUNDLED
from decontext.training.card import bundled_card
from decontext.training.recipe import RECIPE, read_recipe
from decontext.training.train import CARD

TITLED = "cqa.test under its titles"
CURVE = (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.995)  # minimum confidences


def curve(evaluation: Evaluation) -> dict[float, list[float]]:
    """Precision and recall of a run at each minimum confidence that leaves enough edits to judge by."""
    resolvable = sum(map(count_resolvable, evaluation.documents))
    runs = {t: tally(evaluation.pronoun_verdicts(Rules(min_confidence=same_for_all(t))), resolvable) for t in CURVE}
    return {t: [round(run.precision, 1), round(run.recall, 1)] for t, run in runs.items() if run.edits >= 50}


def bundle(trained: Path, size: str, data: Path, skip: list[str]) -> None:
    recipe, manifest = read_recipe(trained / RECIPE), read_manifest(trained)
    folder = BUNDLED / recipe.resolver / size
    is_new = trained.resolve() != folder.resolve()
    scores = {} if is_new else json.loads((folder / SCORES).read_text(encoding="utf-8"))
    if is_new:
        folder.mkdir(parents=True, exist_ok=True)
        manifest = load_folder(trained, manifest).save(folder, bundled=True)
        write_text(folder / RECIPE, (trained / RECIPE).read_text(encoding="utf-8"))
        write_manifest(folder, manifest)
    settings = Settings(resolver=recipe.resolver, model=size)
    loaded = load_resolver(settings)

    def run(corpus: str, split: str, **changes: object) -> Evaluation:
        engine = Engine(replace(settings, **changes), loaded=loaded)
        return evaluate(engine, read_documents(find_split(data, corpus, split)))

    dev, test = run("needs/cqa", "dev"), run("needs/cqa", "test")
    rules = Rules(min_confidence={**manifest.min_confidence, **dev.choose_min_confidence()})
    write_manifest(folder, replace(manifest, min_confidence=dict(rules.min_confidence)))
    scores |= {"cqa.dev": dev.scores(rules), "cqa.test": test.scores(rules)}
    if getattr(manifest, "needs", False) and "titles" not in skip:
        titled = run("needs/cqa", "test", context="title", chunk_words=100)
        scores[TITLED] = titled.scores(rules) | titled.chunk_scores(rules)
    for corpus in ("ontogum", "gap", "winogender"):
        if corpus not in skip:
            scores[f"{corpus}.test"] = run(f"coref/{corpus}", "test").scores(rules)
    if recipe.resolver == "event-coref":  # ECB+ marks only the heads of entities, so its entity scores say nothing
        figures = run("coref/ecbplus", "test").scores(rules)
        scores["ecbplus.test"] = {
            key: figures[key] for key in figures if key.startswith(("trigger", "event", "avg", "same"))
        }
    write_text(folder / SCORES, json.dumps(scores | {"curve": curve(test)}, indent=1) + "\n")
    write_text(folder / CARD, bundled_card(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trained", type=Path, help="a folder that `decontext train` finished")
    parser.add_argument("size", help="its name for --model")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds coref/ and needs/")
    parser.add_argument("--skip", nargs="*", default=[], choices=["titles", "ontogum", "gap", "winogender"])
    bundle(**vars(parser.parse_args()))
