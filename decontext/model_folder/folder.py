"""Model folders: where they are, and which files they hold. Nothing here needs PyTorch."""

import hashlib
import re
from pathlib import Path

from decontext.errors import DecontextError
from decontext.support.files import sha256
from decontext.support.locations import BUNDLED

MANIFEST, WEIGHTS, FROZEN, TOKENIZER = "model.json", "weights.safetensors", "frozen.safetensors", "tokenizer.json"
VECTORS, VOCABULARY = "vectors.safetensors", "vocabulary.json"
SCORES = "scores.json"  # of a bundled model, by corpus and split
MODEL_FILES = (MANIFEST, WEIGHTS, FROZEN, TOKENIZER, VECTORS, VOCABULARY)
ALLENNLP_FILES = ("config.json", "weights.th")

SHARED_WORD_PIECES = BUNDLED / "word-pieces"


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
