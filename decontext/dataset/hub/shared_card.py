"""The card of a Hub repository that several runs share. Each owns its configs and one marked section."""

import fnmatch
import re
from collections.abc import Sequence
from typing import Any

import yaml
from huggingface_hub import CardData, DatasetCard

from decontext.dataset.card import CONTENT_NOTE, DEFAULT_CONFIG, ConfigEntry, card_text, front_matter
from decontext.dataset.folder import CARD
from decontext.dataset.hub.repository import Repository
from decontext.errors import DecontextError
from decontext.support.display import markdown_text

# Tables that `datasets` takes for the default config of a repository whose card lists none.
_TABLE = re.compile(r"(?!.*(?:^|/)(?:\.|__)).*\.(?:parquet|arrow|csv|tsv|jsonl?)(?:\.\w+)?")


def merged_card(
    repository: Repository, home: str, configs: Sequence[ConfigEntry], licences: Sequence[str], description: str
) -> str:
    """Put a run into the repository's card. Other configs, and whatever people wrote there, stay."""
    card = _parse(repository)
    metadata = card.data
    for key, value in front_matter(licences).items():
        values = list(dict.fromkeys([*_as_list(metadata.get(key)), *_as_list(value)]))
        metadata[key] = values[0] if key == "license" and len(values) == 1 else values
    metadata["configs"] = _merged_configs(metadata, repository, home, configs)
    # Row counts that another tool recorded for our configs would fail the load.
    names = {entry["config_name"] for entry in configs}
    counts = [entry for entry in _entries(metadata, "dataset_info") if _name(entry) not in names]
    metadata["dataset_info"] = counts or None

    opening, closing = f"<!-- decontext:{home} -->", f"<!-- /decontext:{home} -->"
    section = f"{opening}\n\n## Config {markdown_text(home)}\n\n{description}\n\n{closing}"
    before, _, rest = (card.text.strip() or f"# {markdown_text(repository.name)}").partition(opening)
    after = rest.partition(closing)[2] if closing in rest else rest
    return card_text(metadata, "\n\n".join([before.strip(), section, after.strip()]))


def _parse(repository: Repository) -> DatasetCard:
    text = repository.card
    try:
        # The client warns of a card without metadata, which a new repository has.
        return DatasetCard(text if text.lstrip().startswith("---") else f"---\n{{}}\n---\n{text}")
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise DecontextError(
            f"The README.md of {repository.name} starts with metadata that is not valid. Mend it on the Hub."
        ) from error


def _merged_configs(
    metadata: CardData, repository: Repository, home: str, configs: Sequence[ConfigEntry]
) -> list[ConfigEntry]:
    """Replace the configs of `home`, and refuse to change what anyone else's name, or no name, loads."""
    earlier, ours = _entries(metadata, "configs"), [dict(entry) for entry in configs]
    tables = sorted(name for name in repository.files if _TABLE.fullmatch(name) and not repository.is_ours(name))
    if tables and not earlier:
        raise DecontextError(
            f"{repository.name} has data that decontext did not push, such as {tables[0]}, and its card lists no "
            "configs. Ours would hide that data. List it under `configs` in the card, or name another repository."
        )
    others = [entry for entry in earlier if not (repository.is_ours(home) and _is_replaced(entry, home))]
    if taken := sorted({_name(entry) for entry in others} & {_name(entry) for entry in ours}):
        raise DecontextError(
            f"{repository.name} already has a config {taken[0]!r} with other files. Choose another --config-name, "
            "or remove that config from the card."
        )
    # `datasets` reads all the configs of a repository in the format of the first.
    unlike = [
        name
        for name in repository.files
        if not (name.endswith(".parquet") or repository.is_ours(name) or name in (CARD, ".gitattributes"))
    ]
    for entry in others:
        if any(fnmatch.filter(unlike, path) for path in _paths(entry)):
            raise DecontextError(
                f"The config {_name(entry)!r} of {repository.name} is not Parquet, and `datasets` cannot load a "
                "repository whose configs differ in format. Name another repository."
            )
    was_default = any(entry.get("default") for entry in earlier if entry not in others)
    if ours and home != DEFAULT_CONFIG and (was_default or not others):
        ours[0]["default"] = True
    else:
        _keep_default(others, home, repository)
    return sorted([*others, *ours], key=_name)


def _keep_default(others: list[ConfigEntry], home: str, repository: Repository) -> None:
    """See that `load_dataset(repo)` loads what it did, unless a run named "default" takes over from one of ours.

    It loads the only config, or else the one that is marked as the default or is named so. Two such are an error.
    """
    marked = [entry for entry in others if entry.get("default") or _name(entry) == DEFAULT_CONFIG]
    for entry in others if len(others) == 1 else marked:
        if home != DEFAULT_CONFIG:
            if not marked:
                entry["default"] = True
        elif all(map(repository.is_ours, _paths(entry))):
            entry.pop("default", None)
        elif marked or not repository.is_ours(home):
            raise DecontextError(
                f"The default config of {repository.name} is {_name(entry)!r}, which decontext did not push. "
                "Give this run a name of its own with --config-name."
            )


def _is_replaced(entry: ConfigEntry, home: str) -> bool:
    """Whether an earlier push to `home` wrote this config. One that a person made of the same files lacks our note."""
    is_written_by_us = _name(entry) == home or str(entry.get("description")).startswith(CONTENT_NOTE)
    return is_written_by_us and all(path.startswith(f"{home}/") for path in _paths(entry))


def _paths(entry: ConfigEntry) -> list[str]:
    """List a config's globs, in any of the forms that `datasets` takes."""
    files = _as_list(entry.get("data_files")) or ["**"]
    paths = (path for item in files for path in _as_list(item.get("path", "**") if isinstance(item, dict) else item))
    return [f"{entry['data_dir']}/{path}" if entry.get("data_dir") else str(path) for path in paths]


def _name(entry: ConfigEntry) -> str:
    return str(entry.get("config_name", DEFAULT_CONFIG))


def _entries(metadata: CardData, key: str) -> list[ConfigEntry]:
    return [entry for entry in _as_list(metadata.get(key)) if isinstance(entry, dict)]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
