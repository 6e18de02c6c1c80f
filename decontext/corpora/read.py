"""Finding a corpus's files, and telling their format from their first line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from decontext.corpora import conll2012, corefud, gap, json_lines, tbf
from decontext.corpora.document import WORDS_OF_KIND, Document
from decontext.errors import DecontextError
from decontext.support.text_files import open_decompressed

_SUFFIXES = (".jsonl", ".conllu", ".conll", ".v4_gold_conll", ".tbf")
# A corpus leaves a kind of pronoun out if it has this many of them and marks under this share.
_ENOUGH, _RARELY = 50, 0.02


def find_split(folder: Path, corpus: str, split: str) -> Path:
    """The file that holds one split of a corpus."""
    stems = (f"{corpus}.{split}", f"{corpus}-{split}")
    for name in (stem + suffix + packing for stem in stems for suffix in _SUFFIXES for packing in (".gz", "")):
        if (folder / name).is_file():
            return folder / name
    raise DecontextError(
        f"{folder} has no {corpus}.{split}.jsonl, .conllu, .conll or .tbf, plain or gzipped. "
        "Check --data and the recipe's corpora."
    )


def corpus_names(folder: Path, split: str) -> list[str]:
    """The corpora that have this split."""
    name = re.compile(rf"(.+)[.-]{split}(?:{'|'.join(map(re.escape, _SUFFIXES))})(?:\.gz)?")
    return sorted({match[1] for path in folder.glob("[!.]*") if (match := name.fullmatch(path.name))})


def read_documents(path: Path) -> list[Document]:
    """Read our JSON Lines, CoNLL-2012, CorefUD, GAP or TBF."""
    number = 0

    def counted(lines: Iterable[str]) -> Iterator[str]:
        nonlocal number
        for line in lines:
            number += 1
            yield line

    try:
        with open_decompressed(path) as stream:
            lines = counted(io.TextIOWrapper(stream, "utf-8-sig"))
            first = next((line for line in lines if line.strip()), "")
            documents = list(_reader(first, path.parent)(chain([first], lines)))
    except (OSError, UnicodeError) as error:
        raise DecontextError(f"Cannot read {path}: {error}") from error
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, csv.Error) as error:
        raise DecontextError(f"{path}, line {number}: not a labelled document ({error}).") from error
    if not documents:
        raise DecontextError(f"{path} holds no documents.")
    return _with_unlabelled_kinds(documents)


def _reader(first_line: str, folder: Path) -> Callable[[Iterable[str]], Iterator[Document]]:
    if first_line.startswith(tbf.BEGIN):
        return partial(tbf.read, folder=folder)
    if re.match(r"# ?begin document", first_line):
        return conll2012.read
    if gap.is_header(first_line):
        return gap.read
    if re.match(r"#|1(-\d+)?\t", first_line):
        return corefud.read
    if first_line and not first_line.lstrip().startswith("{"):
        raise ValueError("it starts like none of JSON Lines, CoNLL-2012, CorefUD, TBF and GAP's tab-separated header")
    return json_lines.read


def _with_unlabelled_kinds(documents: Sequence[Document]) -> list[Document]:
    written: Counter[str] = Counter()
    marked: Counter[str] = Counter()
    for document in documents:
        if document.chains is not None:
            for low, high in [(0, len(document.text))] if document.labelled is None else document.labelled:
                written.update(re.findall(r"\w+", document.text[low:high].lower()))
            marked.update(document.form(span) for spans in document.chains for span in spans)
    kinds = {
        kind
        for kind, words in WORDS_OF_KIND.items()
        if (count := sum(written[word] for word in words)) >= _ENOUGH
        and sum(marked[word] for word in words) < _RARELY * count
    }
    return [replace(document, unlabelled=document.unlabelled | kinds) for document in documents]
