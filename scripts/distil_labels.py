"""Have a model label unlabelled answers with chains and needs, as a corpus from which a smaller model can learn.

    python scripts/distil_labels.py answers.jsonl.gz --data DATA --out DATA/distilled.train.jsonl

It takes the rows marked `trainable` that DATA's coref/cqa corpus lacks, the richest in pronouns first. Half of them
are read under their question, which then stands in front of the labelled text.
"""

import argparse
import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from decontext.corpora.editing import TITLE_GAP
from decontext.corpora.read import find_split, read_documents
from decontext.lexicon import FIRST_AND_SECOND_PERSON
from decontext.resolution import Resolution
from decontext.resolvers.registry import load_resolver
from decontext.settings import Settings
from decontext.support.batches import batched
from decontext.support.files import write_text
from decontext.support.progress import progress_bar
from decontext.training.documents import pronoun_density

LENGTHS = range(30, 451)  # in words, about those of the labelled answers


def choose(answers: Path, data: Path, words: int) -> Iterator[str]:
    splits = (read_documents(find_split(data, "coref/cqa", split)) for split in ("train", "dev", "test"))
    labelled = {document.text for documents in splits for document in documents}
    with gzip.open(answers, "rt", encoding="utf-8") as lines:
        titles = {row["answer"]: row["question"] for row in map(json.loads, lines) if row["trainable"]}
    for number, text in enumerate(sorted(titles, key=pronoun_density, reverse=True)):
        if words > 0 and text not in labelled and len(text.split()) in LENGTHS:
            words -= len(text.split())
            yield titles[text] + TITLE_GAP + text if number % 2 and titles[text] else text


def record(text: str, resolution: Resolution) -> dict:
    """Write a resolution in the needs format. Each need keeps the teacher's probability."""
    clusters = (
        [[m.start, m.end] for m in chain.mentions if text[m.start : m.end].lower() not in FIRST_AND_SECOND_PERSON]
        for chain in resolution.chains
    )
    places: dict[tuple[int, int], int] = {}
    for need in resolution.needs or ():
        places |= dict.fromkeys([(need.start, need.end), (need.on_start, need.on_end)], 0)
    places = {span: place for place, span in enumerate(sorted(places))}
    needs = [
        {
            "sentence": places[need.start, need.end],
            "on": places[need.on_start, need.on_end],
            "kind": need.kind,
            "probability": min(need.probability, 0.999),
        }
        for need in resolution.needs or ()
    ]
    return {"text": text, "clusters": [c for c in clusters if len(c) > 1], "sentences": list(places), "needs": needs}


def distil(answers: Path, data: Path, out: Path, teacher: str, words: int) -> None:
    resolver, texts, lines = load_resolver(Settings(model=teacher)).resolver, list(choose(answers, data, words)), []
    with progress_bar("Labelling", len(texts), "answers") as bar:
        for batch in batched(texts, 256):
            lines += [json.dumps(labelled) + "\n" for labelled in map(record, batch, resolver.resolve(batch))]
            bar.update(len(batch))
    write_text(out, "".join(lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("answers", type=Path, help="gzipped JSON Lines with `question`, `answer` and `trainable`")
    parser.add_argument("--data", type=Path, required=True, help="the folder of labelled corpora")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--teacher", default="base", help="a bert-coref model")
    parser.add_argument("--words", type=int, default=2_400_000)
    distil(**vars(parser.parse_args()))
