"""decontext's chunks beside other splitters', all under the same title, as one Markdown table.

    pip install '.[evaluate,langchain]' chonkie
    python benchmarks/chunkers.py needs/cqa.test.jsonl.gz retrieval/xquad.jsonl.gz retrieval/qed.jsonl.gz

The first file is labelled for what its sentences lean on; the others hold questions with the spans that answer them.
Resolutions, the others' cuts and embeddings are cached, so a second call is quick. The speed never uses the cache.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rivals import Splitter, WordCountingEmbeddings, recursive, semantic, split_cached

from decontext.corpora.read import read_documents as read_labelled
from decontext.engine import Engine, Item, ResolvedText
from decontext.networks.runtime.device import choose_device
from decontext.scoring.stand_alone import Cut, stand_alone
from decontext.selection.choices import BUDGET_WORDS
from decontext.selection.retrieval.comparison import (
    OWN,
    PACKED,
    SHOWN,
    paired_figures,
    passages_by_way,
    resolve_cached,
)
from decontext.selection.retrieval.documents import read_documents
from decontext.selection.retrieval.passages import Passage
from decontext.selection.retrieval.search import answers_found
from decontext.selection.selectors.untrained import Embedder
from decontext.settings import Settings
from decontext.sources.open import input_name

BASELINE, CHONKIE = "LangChain recursive", "Chonkie semantic"
OURS = {PACKED: "Sentences packed", SHOWN: "decontext", OWN: "decontext, own text indexed"}
TIMED_TEXTS = 40


@dataclass(frozen=True)
class Splitters:
    """All that are compared, at one size."""

    words: int
    engine: Engine
    embeddings: WordCountingEmbeddings
    cache: Path

    def rivals(self) -> dict[str, Splitter]:
        return {
            BASELINE: recursive(self.words, overlap=0),
            f"{BASELINE}, 40% overlap": recursive(self.words, overlap=0.4),
            CHONKIE: semantic(self.words, self.embeddings),
        }

    def passages(self, resolved: Sequence[ResolvedText]) -> dict[str, list[list[Passage]]]:
        """Return, by splitter, the passages of each text."""
        texts, found = [text.view.source for text in resolved], {}
        for name, splitter in self.rivals().items():
            key = f"{name} {self.words} {self.embeddings.model_name_or_path}"
            found[name] = [
                [Passage.cut(text.title or "", text.view.source[start:end], (start, end)) for start, end in spans]
                for text, spans in zip(resolved, split_cached(splitter, key, texts, self.cache), strict=True)
            ]
        return found | {OURS[way]: own for way, own in passages_by_way(self.engine, resolved, self.words).items()}

    def speeds(self, items: Sequence[Item]) -> dict[str, float]:
        """Return, by splitter, the words that it splits in a second of CPU time, with its model loaded."""

        def speed(work: Callable[[], object]) -> float:
            self.embeddings.known.clear()
            started = time.process_time()
            work()
            return sum(len(item.text.split()) for item in items) / (time.process_time() - started)

        texts = [item.text for item in items]
        speeds = {name: speed(lambda split=split: list(map(split, texts))) for name, split in self.rivals().items()}
        ours = speed(lambda: [text.chunks(self.engine.rules, self.words) for text in self.engine.resolve(items)])
        return speeds | {OURS[SHOWN]: ours, OURS[OWN]: ours}


def plain_items(documents: Sequence) -> list[Item]:
    return [Item(document.text, document.title, markup="text") for document in documents]


def stand_alone_cells(splitters: Splitters, labelled: Sequence) -> dict[str, list[str]]:
    """Return, by splitter, its mean own words, stand-alone rate and index size."""
    resolved = resolve_cached(splitters.engine, plain_items(labelled), splitters.cache)
    passages = splitters.passages(resolved)
    chunks = {name: [[Cut(*one.spans[0]) for one in text] for text in own] for name, own in passages.items()}
    ours = [text.chunks(splitters.engine.rules, splitters.words) for text in resolved]
    chunks |= {OURS[SHOWN]: ours, OURS[OWN]: ours}
    cells = {}
    for name, own in chunks.items():
        scores = stand_alone(zip(labelled, own, strict=True))
        cells[name] = [f"{scores.mean_words:.0f}", f"{scores.rate:.1f}", f"{scores.index_size:.2f}"]
    return cells


def retrieval_cells(splitters: Splitters, files: Sequence[Path], embedder: Embedder | None) -> dict[str, list[str]]:
    """Return, by splitter, the answers found in each file, and over all of them the difference from the baseline."""
    found: dict[str, list[np.ndarray]] = {}
    for documents in map(read_documents, files):
        resolved = resolve_cached(splitters.engine, plain_items(documents), splitters.cache)
        for name, passages in splitters.passages(resolved).items():
            found.setdefault(name, []).append(answers_found(documents, passages, embedder, BUDGET_WORDS))
    cells = {}
    for name, by_file in found.items():
        paired = paired_figures(np.concatenate(by_file), np.concatenate(found[BASELINE]))
        change = "{:+.1f} [{:+.1f}, {:+.1f}]".format(paired["difference"], *paired["interval"])
        cells[name] = [*(f"{100 * one.mean():.1f}" for one in by_file), "" if name == BASELINE else change]
    return cells


def table_rows(given: argparse.Namespace) -> Iterator[list[str]]:
    given.cache.mkdir(parents=True, exist_ok=True)
    labelled = read_labelled(given.labelled)
    engine = Engine(Settings(model=given.model, chunk_words=given.words[0]), given.device)
    embeddings = WordCountingEmbeddings(given.encoder, str(choose_device(given.device)))
    embedder = Embedder(given.encoder, given.device, given.cache)
    searches = {"BM25": (given.retrieval, None), "Encoder": (given.encoder_on or given.retrieval, embedder)}
    header = ["Splitter", "Most words", "Mean words", "Stand alone", "Index size"]
    for search, (files, _) in searches.items():
        header += [*(f"{search}: {input_name(str(path))}" for path in files), f"{search}: change"]
    yield [*header, "Words per second"]
    yield ["---", *["--:"] * len(header)]
    for words in given.words:
        splitters = Splitters(words, engine, embeddings, given.cache)
        parts = [stand_alone_cells(splitters, labelled)]
        parts += [retrieval_cells(splitters, files, searcher) for files, searcher in searches.values()]
        speeds = splitters.speeds(plain_items(labelled[:: max(len(labelled) // TIMED_TEXTS, 1)]))
        for name in parts[0]:
            speed = f"{float(f'{speeds[name]:.2g}'):,.0f}" if name in speeds else ""
            yield [name, str(words), *(cell for part in parts for cell in part[name]), speed]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("retrieval", type=Path, nargs="+")
    parser.add_argument("--words", type=int, nargs="+", default=[50, 100], help="the most words of a chunk's own")
    parser.add_argument("--model", default="base")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2", help="for Chonkie and search")
    parser.add_argument("--encoder-on", type=Path, nargs="+", help="the files that it searches; by default all")
    parser.add_argument("--device", default="cpu", help="on a GPU, the speeds still count only the CPU's time")
    parser.add_argument("--cache", type=Path, default=Path("out/chunkers-cache"))
    for row in table_rows(parser.parse_args()):
        print(f"| {' | '.join(row)} |", flush=True)
