"""Train a bert-coref model's tag head further, on all the tags in its recipe's corpora.

    python scripts/tune_tags.py out/small out/small-tagged --data DATA

A recipe can afford only a small share of a treebank. Here the encoder is frozen, so each text is encoded only once,
and chains and needs stay as they are.
"""

import argparse
import shutil
from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from decontext.corpora.read import find_split, read_documents
from decontext.model_folder.manifest import write_manifest
from decontext.networks.span_ranking.model import SpanModel
from decontext.resolvers.stored import load_folder, read_manifest
from decontext.training.documents import choose_documents
from decontext.training.recipe import RECIPE, CorpusSettings, read_recipe
from decontext.training.span.examples import NO_TAG, make_examples

EPOCHS, BATCH_WORDS, RATE = 8, 256, 1e-3


@torch.no_grad()
def tagged_words(model: SpanModel, corpora: Iterable[CorpusSettings], data: Path, split: str) -> tuple[Tensor, Tensor]:
    """Return the vectors [N, H] and the tags [N] of the corpora's words that have a tag."""
    vectors, tags = [], []
    for corpus in corpora:
        documents = [document for document in read_documents(find_split(data, corpus.name, split)) if document.tags]
        for document in choose_documents(documents, corpus):
            for example in make_examples(document, corpus, model):
                labels = torch.from_numpy(example.tags)
                vectors.append(model.encoder(model.collate([example.window]))[0, : len(labels)][labels != NO_TAG])
                tags.append(labels[labels != NO_TAG])
    return torch.cat(vectors), torch.cat(tags)


def fit(head: torch.nn.Module, vectors: Tensor, tags: Tensor) -> None:
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(tags)).split(BATCH_WORDS)]
    optimizer = torch.optim.AdamW(head.train().parameters(), RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for batch in batches:
        functional.cross_entropy(head(vectors[batch]), tags[batch]).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    head.eval()


def tune(trained: Path, out: Path, data: Path) -> None:
    torch.manual_seed(0)
    resolver, corpora = load_folder(trained, read_manifest(trained)), read_recipe(trained / RECIPE).corpora
    model = resolver.model.eval()
    dev_vectors, dev_tags = tagged_words(model, [one for one in corpora if "ewt" in one.name], data, "dev")

    def accuracy() -> float:
        return (model.tagger(dev_vectors).argmax(-1) == dev_tags).float().mean().item()

    before = accuracy()
    fit(model.tagger, *tagged_words(model, corpora, data, "train"))
    print(f"Tags right on EWT's dev split: {before:.2%} before, {accuracy():.2%} after")
    out.mkdir(parents=True)
    shutil.copy(trained / RECIPE, out)
    write_manifest(out, resolver.save(out))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trained", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds the recipe's corpora")
    tune(**vars(parser.parse_args()))
