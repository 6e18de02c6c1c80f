"""The card of a Hub repository that several runs share. Each owns its configs and one marked section."""

from typing import Any

import yaml
from huggingface_hub import DatasetCard

from decontext.dataset.card import (
    DEFAULT_CONFIG,
    card_configs,
    card_text,
    config_names,
    describe,
    front_matter,
    hub_folder,
)
from decontext.dataset.manifest import RunManifest
from decontext.errors import DecontextError
from decontext.support.display import markdown_text


def merged_card(existing: str, manifest: RunManifest, config: str, repo: str) -> str:
    """Put this run into the card. Other configs, and whatever people wrote there, stay."""
    try:
        card = DatasetCard(existing if existing.lstrip().startswith("---") else f"---\n{{}}\n---\n{existing}")
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise DecontextError(
            f"The README.md of {repo} starts with metadata that is not valid. Mend it on the Hub."
        ) from error
    metadata, body = card.data, card.text
    names, home = config_names(manifest, config).values(), hub_folder(manifest, config)
    earlier = [entry for entry in _as_list(metadata.get("configs")) if isinstance(entry, dict)]
    ours = card_configs(manifest, config, prefix=f"{home}/")
    others = [entry for entry in earlier if entry.get("config_name") not in names]
    # load_dataset(repo) needs exactly one default. The first run pushed is it, until one is named "default".
    if home == DEFAULT_CONFIG:
        others = [{key: value for key, value in entry.items() if key != "default"} for entry in others]
    elif ours and not any(entry.get("default") or entry.get("config_name") == DEFAULT_CONFIG for entry in others):
        ours[0]["default"] = True
    for key, value in front_matter(manifest).items():
        values = list(dict.fromkeys([*_as_list(metadata.get(key)), *_as_list(value)]))
        metadata[key] = values[0] if key == "license" and len(values) == 1 else values
    metadata["configs"] = sorted([*others, *ours], key=lambda entry: str(entry.get("config_name")))
    # Row counts that another tool recorded for this config would fail the load.
    infos = [
        entry
        for entry in _as_list(metadata.get("dataset_info"))
        if entry.get("config_name", DEFAULT_CONFIG) not in names
    ]
    metadata["dataset_info"] = infos or None

    opening, closing = f"<!-- decontext:{home} -->", f"<!-- /decontext:{home} -->"
    section = f"{opening}\n\n## Config {markdown_text(home)}\n\n{describe(manifest, '###')}\n\n{closing}"
    before, _, rest = (body.strip() or f"# {markdown_text(repo)}").partition(opening)
    after = rest.partition(closing)[2] if closing in rest else rest
    return card_text(metadata, "\n\n".join([before.strip(), section, after.strip()]))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
