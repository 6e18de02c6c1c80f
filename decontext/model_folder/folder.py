"""Model folders: where they are, and the `model.json` that describes one. Nothing here needs PyTorch."""

import hashlib
import json
import re
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from decontext.errors import DecontextError
from decontext.model_folder.manifest import Manifest
from decontext.support.files import sha256, write_text
from decontext.support.locations import BUNDLED

FORMAT_VERSION = 1
MANIFEST, WEIGHTS, FROZEN, TOKENIZER = "model.json", "weights.safetensors", "frozen.safetensors", "tokenizer.json"
VECTORS, VOCABULARY = "vectors.safetensors", "vocabulary.json"
SCORES = "scores.json"  # of a bundled model, by corpus and split
MODEL_FILES = (MANIFEST, WEIGHTS, FROZEN, TOKENIZER, VECTORS, VOCABULARY)
ALLENNLP_FILES = ("config.json", "weights.th")

SHARED_WORD_PIECES = BUNDLED / "word-pieces"


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        fields = json.loads(path.read_text(encoding="utf-8-sig"))
        if fields["format_version"] > FORMAT_VERSION:
            raise DecontextError(f"The model in {folder} was written by a newer decontext. Upgrade to use it.")
        return TypeAdapter(Manifest).validate_python(fields)
    except FileNotFoundError:
        raise DecontextError(f"{folder} has no {MANIFEST}. Name a folder that `decontext train` finished.") from None
    except (OSError, ValueError, KeyError, TypeError, ValidationError) as error:
        raise DecontextError(f"{path} does not describe a model: {error}") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_text(
        folder / MANIFEST,
        json.dumps({"format_version": FORMAT_VERSION, "resolver": manifest.resolver, **asdict(manifest)}, indent=2)
        + "\n",
    )


def model_hash(folder: Path) -> str:
    """Covers every file that decides the model's output. The manifest pins those that lie elsewhere."""
    paths = (folder / name for name in MODEL_FILES)
    return hashlib.sha256("".join(sha256(path) for path in paths if path.exists()).encode()).hexdigest()


def is_allennlp(path: Path) -> bool:
    """Whether it is AllenNLP's kind of model: a tar file, or the same unpacked."""
    if path.is_file():
        return path.name.endswith((".tar.gz", ".tgz", ".tar"))
    return not (path / MANIFEST).exists() and all((path / name).is_file() for name in ALLENNLP_FILES)


def bundled_sizes(resolver: str) -> list[str]:
    return sorted(path.parent.name for path in (BUNDLED / resolver).glob(f"*/{MANIFEST}"))


def find_model(resolver: str, model: str) -> Path:
    """The folder for a bundled size, a path or a Hub id, in that order."""
    sizes = bundled_sizes(resolver)
    if model in sizes:
        return BUNDLED / resolver / model
    path = Path(model).expanduser()
    if path.is_dir() or is_allennlp(path):
        return path
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model) and not path.parent.is_dir():
        return _download(model)
    raise DecontextError(f"{resolver} has no model {model!r}. Use {', '.join(sizes)}, a model folder or a Hub id.")


def _download(repo: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        patterns = [*MODEL_FILES, *(f"*{name}" for name in ALLENNLP_FILES)]
        folder = Path(snapshot_download(repo, allow_patterns=patterns))
    except Exception as error:  # the HTTP client's errors share no base class with the Hub's
        reason = str(error).strip().split("\n")[0]
        raise DecontextError(f"{repo} is not a folder, and the Hub gave no model of that name: {reason}") from error
    archives = [path.parent for path in folder.rglob(ALLENNLP_FILES[1])]
    return archives[0] if len(archives) == 1 and not (folder / MANIFEST).exists() else folder
