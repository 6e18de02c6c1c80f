"""The manifest, `decontext.json`: what made an output folder, and which files in it are ours."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from pydantic import TypeAdapter

from decontext.dataset.statistics import Statistics
from decontext.sources.source import Columns

# Version 1 had no chunks and no stored resolutions, and hashed its shards only at the end. The fields that it lacks
# have defaults that are true of it.
FORMAT_VERSION = 2


@dataclass(frozen=True, kw_only=True)
class InputRecord:
    """The input of a run. Its name holds no local path, since the manifest is published."""

    name: str
    hash: str
    licences: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class ModelRecord:
    """The model of a run. A resolver without one has neither a name nor a hash."""

    name: str | None
    hash: str | None
    fallback_from: str | None = None  # the default model, where it could not be fetched
    number_format: str | None = None


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """Everything but the input and the model that decides what a run writes."""

    resolver: str
    spacy_model: str | None = None
    mode: str
    verbatim: bool
    scope: str = "all"
    context: str = "none"
    chunk_words: int | None = None
    min_confidence: dict[str, float]  # by kind of edit
    max_words: int
    markup: str
    full_precision: bool
    keep_markup: bool
    keep_chains: bool
    split_ratios: tuple[float, float, float] | None
    shard_rows: int
    encoding: str | None
    no_header: bool = False
    limit: int | None = None
    answer_column: str | None  # as the user named it, where unfolding nested records renamed it
    columns: Columns
    credit: str


@dataclass(frozen=True, kw_only=True)
class PoolsRecord:
    """The pools that were made for a run. Pools that came with the input have no record."""

    size: int
    top_voted: bool
    questions: dict[str, int]  # by split


@dataclass(frozen=True, kw_only=True)
class ExportRecord:
    """What an export took from its run."""

    run_hash: str
    rewritten: bool
    negatives: int
    rows: dict[str, int] = field(default_factory=dict)  # by layout


@dataclass(kw_only=True)
class RunManifest:
    """The description of a run or an export. The counts and `content_hash` are set when it finishes."""

    format_version: int = FORMAT_VERSION
    version: str  # of decontext
    code_hash: str | None = None  # of its source, which holds the rewriting rules
    input: InputRecord
    model: ModelRecord
    settings: RunSettings
    finished: bool = False
    files: list[str] = field(default_factory=list)
    statistics: Statistics = field(default_factory=Statistics)
    bad_rows: int = 0
    shard_hashes: dict[str, str] = field(default_factory=dict)
    content_hash: str = ""
    pools: PoolsRecord | None = None
    export: ExportRecord | None = None

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "RunManifest":
        """Check and convert parsed JSON. Raises ValueError if it is no manifest."""
        return TypeAdapter(cls).validate_python(stored)

    def to_json(self) -> str:
        stored = {key: value for key, value in asdict(self).items() if value is not None}
        del stored["statistics"]["examples"]
        return json.dumps(stored, indent=2) + "\n"

    @property
    def data_files(self) -> list[str]:
        return [name for name in self.files if name.startswith("data/")]

    @property
    def pool_files(self) -> list[str]:
        return [name for name in self.files if name.startswith("pools/")]

    def changes_since(self, earlier: "RunManifest") -> list[str]:
        """Say in words each difference that keeps this run from resuming the earlier one."""
        changes = []
        if self.input.hash != earlier.input.hash:
            changes.append("the input has changed")
        if self.model.hash != earlier.model.hash:
            changes.append("the model has changed")
        before = asdict(earlier.settings)
        for name, value in asdict(self.settings).items():
            if value != before[name]:
                changes.append(f"{name} was {before[name]!r} and is now {value!r}")
        return changes

    def why_shards_differ(self, earlier: "RunManifest") -> str | None:
        """Say why this run's shards must not join the earlier one's, although it was asked for the same."""
        if (self.format_version, self.code_hash) != (earlier.format_version, earlier.code_hash):
            return "it was begun by another version of decontext, whose rules may differ"
        if self.model.number_format != earlier.model.number_format:
            return f"it was computed in {earlier.model.number_format}, and this would be in {self.model.number_format}"
        return None
