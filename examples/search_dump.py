"""From a Stack Exchange dump to a searchable index and a query.

    python examples/search_dump.py beer.stackexchange.com.7z out/beer "how long does a stout keep" --model small

The first call makes the chunks and indexes them with tantivy, which comes with decontext. Later ones only search.
Options that are not listed here go to `decontext run`.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import pyarrow.dataset as ds
from tantivy import Document, Index, SchemaBuilder


def build_index(run: Path) -> None:
    schema = SchemaBuilder()
    for name in ("title", "text"):
        schema.add_text_field(name, stored=True, tokenizer_name="en_stem")
    for name in ("url", "license"):
        schema.add_text_field(name, stored=True, tokenizer_name="raw")
    unfinished = run / "index-unfinished"
    unfinished.mkdir(exist_ok=True)
    with Index(schema.build(), path=str(unfinished), reuse=False).writer() as writer:
        for batch in ds.dataset(run / "chunks").to_batches(columns=["title", "text", "url", "license"]):
            for chunk in batch.to_pylist():
                writer.add_document(Document(**{name: value or "" for name, value in chunk.items()}))
    unfinished.rename(run / "index")


def search(run: Path, words: str, results: int) -> None:
    index = Index.open(str(run / "index"))
    query, _ = index.parse_query_lenient(words, ["title", "text"])
    searcher = index.searcher()
    for _, address in searcher.search(query, results).hits:
        chunk = searcher.doc(address)
        print(f"{chunk['title'][0]}\n{chunk['text'][0]}\n{chunk['url'][0]} ({chunk['license'][0]})\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("dump")
    parser.add_argument("out", type=Path, help="the folder for the chunks and the index")
    parser.add_argument("query")
    parser.add_argument("--chunk-words", default="100")
    parser.add_argument("--results", type=int, default=3)
    given, others = parser.parse_known_args()
    if not (given.out / "index").exists():
        command = ["run", given.dump, "--out", given.out, "--chunk-words", given.chunk_words, *others]
        if status := subprocess.call([sys.executable, "-m", "decontext", *command], stdout=sys.stderr):
            sys.exit(status)
        build_index(given.out)
    search(given.out, given.query, given.results)
