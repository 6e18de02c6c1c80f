"""Shift a model's scores for needs by the one number under which the leaning sentences of dev are likeliest.

    python scripts/calibrate_needs.py resolvers/bert-coref/base --data DATA

After training they are too low, and the chunker, which weighs probabilities against words, would carry too little.
"""

import argparse
from pathlib import Path

import numpy as np
from safetensors.torch import load_file, save
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit

from decontext.corpora.read import find_split, read_documents
from decontext.engine import Engine
from decontext.scoring.evaluation import Evaluation, evaluate
from decontext.scoring.needs import leaning_sentences, probabilities_by_sentence
from decontext.settings import Settings


def best_shift(dev: Evaluation) -> float:
    sentences = [
        (logit(np.minimum(chances, 0.999)), number in leaning_sentences(document))
        for document, text in zip(dev.documents, dev.texts, strict=True)
        for number, chances in probabilities_by_sentence(document, text.resolution.needs).items()
    ]

    def loss(shift: float) -> float:
        alone = [(expit(-logits - shift).prod(), leans) for logits, leans in sentences]
        return -sum(np.log(1 - chance if leans else chance) for chance, leans in alone)

    return minimize_scalar(loss, bounds=(-2, 2), method="bounded").x


def calibrate(folder: Path, data: Path) -> None:
    documents = read_documents(find_split(data, "needs/cqa", "dev"))
    shift = best_shift(evaluate(Engine(Settings(model=str(folder))), documents))
    path = folder / "weights.safetensors"
    weights = load_file(path)
    path.write_bytes(save(weights | {"needs.prior": weights["needs.prior"] + shift}))
    print(f"Added {shift:.2f} to every logit.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="its weights are changed in place")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds needs/")
    calibrate(**vars(parser.parse_args()))
