"""Going on from the weights of a finished model."""

from pathlib import Path

from decontext.errors import DecontextError
from decontext.model_folder.manifest import TransformerManifest
from decontext.networks.base import Network
from decontext.resolvers.stored import load_folder, read_manifest


def start_from(model: Network, folder: Path | None) -> None:
    """Copy every weight that has a counterpart. Those that the folder lacks, such as a new adapter's, stay fresh."""
    if folder is None:
        return
    manifest = read_manifest(folder)
    source = getattr(load_folder(folder, manifest), "model", None)
    if not isinstance(source, Network):
        raise DecontextError(f"{folder} holds no network to start from. Remove `start` from the recipe.")
    # A bundled model's frozen weights are the pretrained ones, or a rounded copy of them.
    is_bundled = isinstance(manifest, TransformerManifest) and manifest.frozen != "folder"
    old, new = source.tuned_weights() if is_bundled else source.state_dict(), model.state_dict()
    pairs = {name: match for name in new if (match := name if name in old else name.removeprefix("event_")) in old}
    misfits = [name for name in old if name.startswith("encoder.") and name not in new]
    misfits += [name for name, match in pairs.items() if new[name].shape != old[match].shape]
    if misfits or not pairs:
        raise DecontextError(
            f"The recipe's network cannot hold the weights in {folder}, such as {(misfits or list(old))[0]}. "
            "Give it the sizes in that folder's recipe.toml."
        )
    model.load_state_dict({name: old[match] for name, match in pairs.items()}, strict=False)
