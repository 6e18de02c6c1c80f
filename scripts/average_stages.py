"""Average the weights of a bert-coref model with those of the model that it went on from (Wortsman et al. 2022).

python scripts/average_stages.py out/first-stage out/second-stage out/averaged
"""

import argparse
import shutil
from pathlib import Path

from decontext.model_folder.manifest import write_manifest
from decontext.resolvers.stored import load_folder, read_manifest
from decontext.training.recipe import RECIPE


def average(first: Path, second: Path, out: Path) -> None:
    earlier, later = (load_folder(folder, read_manifest(folder)) for folder in (first, second))
    weights = earlier.model.tuned_weights()
    for name, weight in later.model.tuned_weights().items():
        if name in weights:
            weight.data.lerp_(weights[name], 0.5)
        elif name.endswith(".up.weight"):  # of an adapter that the first stage lacks, which is as if it were zero
            weight.data /= 2
    out.mkdir(parents=True)
    shutil.copy(second / RECIPE, out)
    write_manifest(out, later.save(out))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("first", "second", "out"):
        parser.add_argument(name, type=Path)
    average(**vars(parser.parse_args()))
