"""The last step in any folder: hash its files, write its card and mark it finished."""

import hashlib
import json

from decontext.dataset.card import folder_card
from decontext.dataset.folder import CARD, Manifest, OutputFolder
from decontext.dataset.shards import is_data_file
from decontext.support.files import sha256, write_text


def seal(folder: OutputFolder, results: Manifest) -> None:
    hashes = {name: sha256(folder.path / name) for name in folder.manifest["files"] if is_data_file(name)}
    results = results | {
        "shard_hashes": hashes,
        "content_hash": hashlib.sha256(json.dumps(hashes).encode()).hexdigest(),
    }
    write_text(folder.reserve(CARD), folder_card(folder.manifest | results))
    folder.finish(results)
