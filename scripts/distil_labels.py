"""Have a model label unlabelled answers, as a corpus from which a smaller model can learn.

    python scripts/distil_labels.py answers.jsonl.gz --data DATA --out DATA/distilled.train.jsonl

It takes the rows marked `trainable` that DATA's cqa corpus lacks, the richest in pronouns first.
"""

import argparse
import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from decontext.corpora.read import find_split, read_documents
from decontext.engine import Engine, Item
from decontext.lexicon import FIRST_AND_SECOND_PERSON
from decontext.settings import Settings
from decontext.support.files import write_text
from decontext.support.progress import progress_bar
from decontext.training.documents import pronoun_density

LENGTHS = range(30, 451)  # in words, about those of the labelled answers


def choose(answers: Path, data: Path, words: int) -> Iterator[str]:
    splits = (read_documents(find_split(data, "cqa", split)) for split in ("train", "dev", "test"))
    labelled = {document.text for documents in splits for document in documents}
    with gzip.open(answers, "rt", encoding="utf-8") as lines:
        texts = dict.fromkeys(row["answer"] for row in map(json.loads, lines) if row["trainable"])
    for text in sorted(texts, key=pronoun_density, reverse=True):
        if words > 0 and text not in labelled and len(text.split()) in LENGTHS:
            words -= len(text.split())
            yield text


def label(engine: Engine, text: str) -> dict:
    resolution = engine.resolve([Item(text, markup="text")])[0].resolution
    starts = {token.start: index for index, token in enumerate(resolution.tokens)}
    ends = {token.end: index + 1 for index, token in enumerate(resolution.tokens)}
    clusters = (
        [
            [starts[m.start], ends[m.end]]
            for m in chain.mentions
            if text[m.start : m.end].lower() not in FIRST_AND_SECOND_PERSON
        ]
        for chain in resolution.chains
    )
    return {
        "text": text,
        "tokens": [[token.start, token.end] for token in resolution.tokens],
        "tags": [token.tag for token in resolution.tokens],
        "clusters": [cluster for cluster in clusters if len(cluster) > 1],
        "unlabelled": ["first_and_second_person", "verbs"],
    }


def distil(answers: Path, data: Path, out: Path, teacher: str, words: int) -> None:
    engine, texts, lines = Engine(Settings(model=teacher)), list(choose(answers, data, words)), []
    with progress_bar("Labelling", len(texts), "answers") as bar:
        for text in texts:
            lines.append(json.dumps(label(engine, text)) + "\n")
            bar.update()
    write_text(out, "".join(lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("answers", type=Path, help="gzipped JSON Lines with `answer` and `trainable`")
    parser.add_argument("--data", type=Path, required=True, help="the folder of labelled corpora")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--teacher", default="base", help="a bert-coref model")
    parser.add_argument("--words", type=int, default=700_000)
    distil(**vars(parser.parse_args()))
