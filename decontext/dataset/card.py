"""The dataset card. It is made from a run's manifest alone, so the folder and the Hub get the same one."""

from dataclasses import asdict
from typing import Any

from huggingface_hub import DatasetCardData

from decontext.dataset.manifest import ExportRecord, RunManifest
from decontext.dataset.shards import EXPORT_FOLDERS, RUN_FOLDERS, SHARD_NAME, shard_glob
from decontext.support.display import markdown_text

DEFAULT_CONFIG = "default"
_SPLIT_ORDER = {"train": 0, "validation": 1, "test": 2}


def part_name(config: str, part: str) -> str:
    """Name a part of a run or export, such as its pools, in a dataset that several runs may share."""
    return config if part == "data" else part if config == DEFAULT_CONFIG else f"{config}-{part}"


def config_names(manifest: RunManifest, config: str) -> dict[str, str]:
    """Name the config of each folder that this kind of output may have."""
    return {folder: part_name(config, folder) for folder in (EXPORT_FOLDERS if manifest.export else RUN_FOLDERS)}


def hub_folder(manifest: RunManifest, config: str) -> str:
    """Name the folder that holds a run or export in a Hub repository."""
    return part_name(config, "export" if manifest.export else "data")


def card_configs(manifest: RunManifest, config: str = DEFAULT_CONFIG, prefix: str = "") -> list[dict[str, Any]]:
    """List the card's `configs`. They declare only splits that have files, since `datasets` fails on any other."""
    shards = [match for name in manifest.files if (match := SHARD_NAME.fullmatch(name))]
    configs = []
    for folder, name in config_names(manifest, config).items():
        if splits := {match["split"] for match in shards if match["folder"] == folder}:
            ordered = sorted(splits, key=lambda split: (_SPLIT_ORDER.get(split, 3), split))
            configs.append(
                {
                    "config_name": name,
                    # datasets keys its cache on this block, not on the files, and would serve an earlier run's rows.
                    "description": f"Content {manifest.content_hash[:16]}",
                    "data_files": [{"split": split, "path": prefix + shard_glob(folder, split)} for split in ordered],
                }
            )
    return configs


def front_matter(manifest: RunManifest) -> dict[str, Any]:
    licences = manifest.input.licences
    stated = {"license": licences[0] if len(licences) == 1 else list(licences)} if licences else {}
    return {**stated, "task_categories": ["text-retrieval"], "tags": ["decontext", "coreference-resolution"]}


def card_text(metadata: DatasetCardData, body: str) -> str:
    return f"---\n{metadata.to_yaml()}\n---\n\n{body.strip()}\n"


def folder_card(manifest: RunManifest) -> str:
    """Write the README.md of an output folder."""
    metadata = DatasetCardData(**front_matter(manifest), configs=card_configs(manifest))
    return card_text(
        metadata, f"# {markdown_text(manifest.input.name)}, decontextualised\n\n{describe(manifest, '##')}"
    )


def describe(manifest: RunManifest, heading: str) -> str:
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
        **{
            key.replace("_", " ").capitalize(): _plain(value)
            for key, value in asdict(settings).items()
            if key not in ("columns", "answer_column", "credit") and (value or key != "spacy_model")
        },
    }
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
    return [f"{heading} Columns", _table("Column", "Content", columns), "The other columns are the input's."]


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
