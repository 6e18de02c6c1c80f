"""What rule-based's `model.json` holds."""

from dataclasses import dataclass

from decontext.model_folder.manifest import ModelManifest


@dataclass(frozen=True, kw_only=True)
class RuleManifest(ModelManifest):
    """Holds how often each sieve is right, which is the whole model."""

    precisions: dict[str, float]  # by "sieve" and by "sieve: case"
    resolver: str = "rule-based"
