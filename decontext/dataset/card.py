"""The dataset card. It is made from a run's manifest alone, so the folder and the Hub get the same one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from huggingface_hub import CardData, DatasetCardData

from decontext.dataset.manifest import ExportRecord, RunManifest
from decontext.dataset.shards import EXPORT_FOLDERS, RUN_FOLDERS, SHARD_NAME, shard_glob
from decontext.support.display import markdown_text

ConfigEntry = dict[str, Any]  # an item of `configs` in a card's metadata

DEFAULT_CONFIG = "default"
CONTENT_NOTE = "Content "  # starts the description of each config that we write
# Licences that the Hub knows. It refuses a card that states any other, such as Stack Exchange's early cc-by-sa-2.5.
_HUB_LICENCES = frozenset(
    """
    afl-3.0 agpl-3.0 apache-2.0 artistic-2.0 bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear bsl-1.0 c-uda cc cc0-1.0
    cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0
    cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cdla-permissive-1.0
    cdla-permissive-2.0 cdla-sharing-1.0 ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 gemma gfdl gpl gpl-2.0 gpl-3.0 isc
    lgpl lgpl-2.1 lgpl-3.0 lgpl-lr llama2 lppl-1.3c mit mpl-2.0 ms-pl ncsa odbl odc-by ofl-1.1 openrail openrail++
    osl-3.0 other pddl postgresql unknown unlicense wtfpl zlib
    """.split()
)
_SHOWN_IF_SET = ("spacy_model", "chunk_words", "no_header", "limit")
_SPLIT_ORDER = {"train": 0, "validation": 1, "test": 2}


def part_name(config: str, part: str) -> str:
    """Name a part of a run or export, such as its pools, in a dataset that several runs may share."""
    return config if part == "data" else part if config == DEFAULT_CONFIG else f"{config}-{part}"


def hub_folder(manifest: RunManifest, config: str) -> str:
    """Name the folder that holds a run or export in a Hub repository."""
    return part_name(config, "export" if manifest.export else "data")


def card_configs(
    manifest: RunManifest, config: str = DEFAULT_CONFIG, glob: Callable[[str, str], str] = shard_glob
) -> list[ConfigEntry]:
    """List a config for each folder. They declare only splits that have files, since `datasets` fails on any other."""
    shards = [match for name in manifest.files if (match := SHARD_NAME.fullmatch(name))]
    configs = []
    for folder in EXPORT_FOLDERS if manifest.export else RUN_FOLDERS:
        if splits := {match["split"] for match in shards if match["folder"] == folder}:
            ordered = sorted(splits, key=lambda split: (_SPLIT_ORDER.get(split, 3), split))
            globs = {split: glob(folder, split) for split in ordered}
            configs.append(config_entry(part_name(config, folder), manifest.content_hash, globs))
    return configs


def config_entry(name: str, content_hash: str, globs: Mapping[str, str]) -> ConfigEntry:
    return {
        "config_name": name,
        # datasets keys its cache on this block, not on the files, and would serve an earlier run's rows.
        "description": CONTENT_NOTE + content_hash[:16],
        "data_files": [{"split": split, "path": path} for split, path in globs.items()],
    }


def front_matter(licences: Sequence[str]) -> dict[str, Any]:
    """Return a card's metadata, but for its configs. The card's text states the licences exactly."""
    known = list(dict.fromkeys(map(_hub_licence, licences)))
    stated = {"license": known[0] if len(known) == 1 else known} if known else {}
    return {**stated, "task_categories": ["text-retrieval"], "tags": ["decontext", "coreference-resolution"]}


def _hub_licence(licence: str) -> str:
    """Return the Hub's identifier for a licence, or else for its family."""
    name = licence.lower()
    return name if name in _HUB_LICENCES else "cc" if name.startswith("cc-") else "other"


def card_text(metadata: CardData, body: str) -> str:
    return f"---\n{metadata.to_yaml()}\n---\n\n{body.strip()}\n"


def folder_card(manifest: RunManifest) -> str:
    """Write the README.md of an output folder."""
    metadata = DatasetCardData(**front_matter(manifest.input.licences), configs=card_configs(manifest))
    return card_text(
        metadata, f"# {markdown_text(manifest.input.name)}, decontextualised\n\n{describe(manifest, '##')}"
    )


def describe(manifest: RunManifest, heading: str, config: str = DEFAULT_CONFIG) -> str:
    """Describe a run or export in Markdown. `heading` is the mark of its sections' headings, such as "##"."""
    source, model, settings, counts = manifest.input, manifest.model, manifest.settings, manifest.statistics
    replaced = "pronouns" if settings.mode == "pronoun" else "pronouns and noun phrases"
    fallback = f" (because {model.fallback_from} could not be fetched)" if model.fallback_from else ""
    provenance = {
        "decontext": manifest.version,
        "Input": source.name,
        "Input hash": source.hash,
        "Model": f"{model.name or 'none'}{fallback}",
        "Model hash": model.hash,
        **({"Number format": model.number_format} if model.number_format else {}),
        **{
            key.replace("_", " ").capitalize(): _plain(value)
            for key, value in asdict(settings).items()
            if key not in ("columns", "answer_column", "credit") and (value or key not in _SHOWN_IF_SET)
        },
    }
    has_chunks = manifest.export is None and counts.chunks > 0
    pools = manifest.pools.questions if manifest.pools else {}
    statistics = {
        **{f"Rows in {split}": rows for split, rows in counts.rows_by_split.items()},
        "Rows changed": counts.rows_changed,
        "Rows passed through after a failure": counts.rows_failed,
        "Malformed records set aside": manifest.bad_rows,
        "Words": counts.words,
        "Mentions resolved": counts.mentions_resolved,
        "Pronouns resolved": counts.pronouns_resolved,
        "Edits": counts.edits,
        **({"Chunks": counts.chunks, "Chunks that carry a sentence": counts.chunks_that_carry} if has_chunks else {}),
        **{f"Pools in {split}": count for split, count in pools.items()},
    }
    stated = markdown_text(", ".join(source.licences))
    licence = (
        f"The source's licence is {stated}, and it covers the rewritten text too."
        if stated
        else "decontext found no licence in the input. The source's own terms cover the rewritten text too."
    )
    parts = [
        f"**The text was changed.** A program replaced {replaced} with what they refer to, so that sentences stand "
        "alone. Some edits are wrong, and the authors have not seen them."
        if manifest.export is None or manifest.export.rewritten
        else "**These are the answers before rewriting,** as a baseline for the run below.",
        *(_layouts(manifest.export, heading) if manifest.export else _columns(manifest, heading)),
        *(_chunks(manifest, heading, part_name(config, "chunks")) if has_chunks else ()),
        f"{heading} Statistics",
        _table("Figure", "Count", {markdown_text(key): f"{value:,}" for key, value in statistics.items()}),
        f"{heading} Provenance",
        _table("Setting", "Value", {key: markdown_text(value) for key, value in provenance.items()}),
        f"{heading} Licence and attribution",
        f"{markdown_text(settings.credit)} {licence}".strip(),
    ]
    return "\n\n".join(parts)


def _columns(manifest: RunManifest, heading: str) -> list[str]:
    answer = markdown_text(manifest.settings.columns.answer)
    columns = {
        answer: "the rewritten text",
        f"{answer}_original": "the text before rewriting",
        "edits": "each replacement, its antecedent and its confidence, in code points of the original",
    }
    if manifest.settings.keep_chains:
        columns["chains"] = "the mentions that the resolver found to be of one entity or event"
    return [f"{heading} Columns", _table("Column", "Content", columns), "The other columns are the input's."]


def _chunks(manifest: RunManifest, heading: str, config: str) -> list[str]:
    about = (
        f"The config {markdown_text(config)} has a row per chunk. Each text is cut between sentences, where the "
        f"fewest references break, into chunks of at most {manifest.settings.chunk_words:,} own words; a longer "
        "sentence, code block or table row stays whole. A broken reference is mended by an edit, or by carrying the "
        "sentence that it needs. Show and embed `text` under `title`."
    )
    columns = {
        "index": "the chunk's number within its text",
        "title": "the question or title, then the headings that the chunk stands under",
        "text": "the carried and own sentences in order, with the edits made; … marks sentences left out",
        "start, end": "its own span, in code points of the original",
        "carried": "the spans of the sentences from outside that it needs",
        "edits": "the replacements in this chunk, as in the rows",
        "stands_alone": "the model's probability that it can be understood alone",
    }
    others = "The other columns are the input's. One that has a name from this table has `source_` in front."
    return [f"{heading} Chunks", about, _table("Column", "Content", columns), others]


def _layouts(export: ExportRecord, heading: str) -> list[str]:
    counts = {name: f"{count:,}" for name, count in export.rows.items()}
    note = "The training layouts hold text alone. The run that they came from keeps each answer's other columns."
    return [f"{heading} Layouts", _table("Layout", "Rows", counts), note]


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {item}" for key, item in value.items()) or "none"
    if isinstance(value, list | tuple):
        return " / ".join(map(str, value))
    return {None: "none", True: "yes", False: "no"}[value] if value is None or isinstance(value, bool) else str(value)


def _table(left: str, right: str, rows: dict[str, str]) -> str:
    return "\n".join([f"| {left} | {right} |", "|---|---|", *(f"| {key} | {value} |" for key, value in rows.items())])
