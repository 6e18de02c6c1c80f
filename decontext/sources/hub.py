"""Datasets on the Hugging Face Hub."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from decontext.errors import DecontextError
from decontext.sources.source import ReadLog, ReadOptions, Source, first_rows, split_name
from decontext.sources.tables.scan import RawBatches, scan_tables

DATASET_ID = re.compile(
    r"(?:hf://datasets/)?(?P<repo>\w[\w.-]*/\w[\w.-]*)(?::(?P<config>[\w.-]+))?(?:@(?P<revision>[\w./-]+))?"
)


def open_hub(name: re.Match[str], options: ReadOptions, log: ReadLog) -> tuple[Source, str]:
    """Return the source, and the commit and config that it was pinned to.

    `datasets` fetches the files into its cache, so a run of hours does not hang on a connection. A preview is
    streamed instead.
    """
    import datasets
    from huggingface_hub import HfApi

    repo, config = name["repo"], options.dataset_config or name["config"]
    splits: Any = {}

    def batches() -> RawBatches:
        for split, dataset in splits.items():
            for table in dataset.with_format("arrow").iter(options.batch_rows):
                yield split_name(str(split)), table

    try:
        info = HfApi().dataset_info(repo, revision=options.revision or name["revision"] or "main")
        splits = datasets.load_dataset(repo, config, revision=info.sha, streaming=bool(options.limit))
        preview = list(first_rows(batches(), options.limit)) if options.limit else None
    except Exception as error:  # the HTTP client, the Hub and datasets share no base class
        reason = " ".join(str(error).split())[:400]
        raise DecontextError(f"{repo} is no file or folder, and cannot be loaded from the Hub: {reason}") from error

    stated = (info.card_data and info.card_data.get("license")) or []
    licences = (stated,) if isinstance(stated, str) else tuple(stated)
    credit = f"The text is from the Hub dataset {repo}, at commit {info.sha}. Its card credits the authors."
    source = replace(
        scan_tables(batches if preview is None else partial(iter, preview), options, log),
        licences=licences,
        attribution=credit,
    )
    return source, f"{repo}:{config or ''}@{info.sha}"
