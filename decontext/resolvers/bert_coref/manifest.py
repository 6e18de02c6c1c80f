"""What bert-coref's `model.json` holds."""

from dataclasses import dataclass

from decontext.model_folder.manifest import TransformerManifest


@dataclass(frozen=True, kw_only=True)
class BertManifest(TransformerManifest):
    """Describes a bert-coref model."""

    needs: bool = False  # whether it has the head that says which sentence leans on which
    resolver: str = "bert-coref"
