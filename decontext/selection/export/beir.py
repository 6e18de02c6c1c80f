"""Writing a corpus in BEIR's layout."""

import csv
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from decontext.selection.export.layouts import ExportSource
from decontext.selection.pools import text_hash
from decontext.support.files import atomic


def write_beir(source: ExportSource, reserve: Callable[[str], Path]) -> int:
    """Write the corpus, queries and qrels to the paths that `reserve` gives, and return the number of queries."""

    @contextmanager
    def create(name: str) -> Iterator[IO[str]]:
        path = reserve(f"beir/{name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
            yield file

    with create("corpus.jsonl") as corpus:
        for answer in source.corpus.answers():
            text = answer.rewritten if source.rewritten else answer.original
            print(json.dumps({"_id": answer.id, "title": "", "text": text}), file=corpus)
    written: dict[str, str] = {}
    with create("queries.jsonl") as queries:
        for split, pools in source.corpus.questions.items():
            with create(f"qrels/{'dev' if split == 'validation' else split}.tsv") as qrels:
                table = csv.writer(qrels, delimiter="\t", lineterminator="\n")
                table.writerow(("query-id", "corpus-id", "score"))
                for pool in pools:
                    key = pool.question_id
                    # A table may have no ids for its questions, or count them anew in each split.
                    if key == pool.question or written.get(key, pool.question) != pool.question:
                        key = text_hash(pool.question).hex()
                    if key not in written:
                        written[key] = pool.question
                        print(json.dumps({"_id": key, "text": pool.question}), file=queries)
                    table.writerows((key, answer_id, 1) for answer_id in pool.answer_ids)
    return len(written)
