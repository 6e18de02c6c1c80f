"""Comparing our chunks with plainly packed sentences, on the same questions."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from decontext.dataset.packing import pack, unpack
from decontext.dataset.resolutions import ResolutionStore, text_key
from decontext.engine import Engine, Item, ResolvedText
from decontext.errors import DecontextError
from decontext.selection.choices import SelectorName
from decontext.selection.evaluate.measures import paired_interval
from decontext.selection.evaluate.results import ResultRow
from decontext.selection.retrieval.documents import QuestionedDocument, read_documents
from decontext.selection.retrieval.passages import Passage, own_passages, packed_passages, shown_passages
from decontext.selection.retrieval.search import answers_found
from decontext.selection.selectors.registry import SelectorFactory
from decontext.settings import Settings
from decontext.sources.open import input_name
from decontext.support.batches import batched
from decontext.support.display import aligned
from decontext.support.progress import progress_bar

PACKED, SHOWN, OWN = "packed sentences", "chunks", "chunks, own text indexed"
_SAVED_TOGETHER = 32


def resolve_cached(engine: Engine, items: Sequence[Item], cache: Path) -> list[ResolvedText]:
    """Resolve the items, keeping each resolution in the folder `cache` for the next call with this model."""
    opened = list(map(engine.steps.open, items))
    keys = {text: text_key(text) for item in opened for text in item.readings}
    stages = engine.steps.stages
    store = ResolutionStore(
        resolver=engine.settings.resolver, model_hash=engine.loaded.model_hash, number_format=engine.number_format
    )
    cache.mkdir(parents=True, exist_ok=True)
    with closing(store):
        store.open(cache / "resolutions.sqlite")
        stored = store.find(keys.values())
        known = {text: found for text, key in keys.items() if key in stored and (found := unpack(stored[key]))}
        with progress_bar("Resolving", len(keys), "texts", initial=len(known)) as bar:
            for texts in batched([text for text in keys if text not in known], _SAVED_TOGETHER):
                inputs = list(map(stages.encode, texts))
                known.update(zip(texts, map(stages.decode, inputs, engine.predict(inputs)), strict=True))
                store.save({keys[text]: pack(known[text]) for text in texts})
                bar.update(len(texts))
    return [engine.steps.assemble(item, [known[text] for text in item.readings]) for item in opened]


def passages_by_way(engine: Engine, texts: Sequence[ResolvedText], chunk_words: int) -> dict[str, list[list[Passage]]]:
    """Return each text's passages for each way of splitting and indexing it, the baseline first."""
    chunked = [(text.view, text.chunks(engine.rules, chunk_words)) for text in texts]
    return {
        PACKED: [list(packed_passages(view, chunks, chunk_words)) for view, chunks in chunked],
        SHOWN: [shown_passages(chunks) for _, chunks in chunked],
        OWN: [own_passages(view, chunks) for view, chunks in chunked],
    }


@dataclass(frozen=True, kw_only=True)
class ChunkExperiment:
    """Searches the chunks of each size with each selector."""

    selectors: SelectorFactory
    names: Sequence[str]  # of the selectors
    sizes: Sequence[int]
    budget: int

    def run(self, paths: Sequence[str], models: Sequence[Settings]) -> list[ResultRow]:
        """Return a row per model, file, size, selector and way. Each is compared with the packed sentences."""
        if any(settings.takes_clusters for settings in models):
            raise DecontextError("These files hold no chains for the resolver `given`. Choose another --resolver.")
        files = {path: read_documents(Path(path)) for path in paths}
        rows = []
        for settings in models:
            engine = Engine(replace(settings, context="title", chunk_words=self.sizes[0]), self.selectors.device)
            for path, documents in files.items():
                run = {"input": input_name(path), "resolver": settings.resolver, "model": engine.loaded.model}
                rows += [run | row for row in self._rows(engine, documents)]
        return rows

    def _rows(self, engine: Engine, documents: Sequence[QuestionedDocument]) -> Iterator[ResultRow]:
        items = [Item(document.text, document.title) for document in documents]
        texts = resolve_cached(engine, items, self.selectors.cache)
        for size in dict.fromkeys(self.sizes):
            ways = passages_by_way(engine, texts, size)
            for name in self.names:
                embedder = None if name == SelectorName.BM25 else self.selectors.embedder
                found = {way: answers_found(documents, ways[way], embedder, self.budget) for way in ways}
                for way in ways:
                    trial = {"chunk_words": size, "selector": name, "index": way, "budget_words": self.budget}
                    yield trial | paired_figures(found[way], found[PACKED])


def paired_figures(found: np.ndarray, baseline: np.ndarray) -> ResultRow:
    """Return the share of answers found, and its difference from the baseline's with the 95% interval."""
    differences = 100 * (found - baseline)
    return {
        "questions": len(found),
        "found": round(100 * float(found.mean()), 2),
        "difference": round(float(differences.mean()), 2),
        "interval": [round(bound, 2) for bound in paired_interval(differences[None])],
    }


def retrieval_table(rows: Sequence[ResultRow]) -> str:
    """Lay the rows out for the terminal."""
    lines = [["input", "model", "selector", "index", "words", "questions", "found", "change", "95% interval"]]
    for row in rows:
        names = row["input"], " ".join(filter(None, (row["resolver"], row["model"]))), row["selector"], row["index"]
        figures = str(row["chunk_words"]), f"{row['questions']:,}", f"{row['found']:.1f}"
        change = f"{row['difference']:+.1f}", "[{:+.1f}, {:+.1f}]".format(*row["interval"])
        lines.append([*names, *figures, *(("", "") if row["index"] == PACKED else change)])
    return aligned(lines, 4)
