"""`decontext push`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from decontext.cli import options
from decontext.cli.console import reporting, say
from decontext.errors import DecontextError

if TYPE_CHECKING:
    from decontext.dataset.hub.push import Destination


def push(
    folder: options.RunFolder,
    repo: Annotated[
        str, Argument(metavar="REPO", help="The Hub dataset, as owner/name. It is created if it is missing.")
    ],
    config_name: options.ConfigName = "default",
    public: options.Public = False,
) -> None:
    """Publish a finished run or export to the Hugging Face Hub, privately unless --public."""
    with reporting("Readers see all of a push or none, so it is safe to repeat."):
        from decontext.dataset.hub import push as hub

        say(f"Pushed to {hub.push(folder, hub.Destination(repo, config_name, public))}")


def destination_of(repo: str | None, config_name: str, public: bool) -> "Destination | None":
    """Return the destination that another command's --push flags name, if any."""
    if repo is not None:
        from decontext.dataset.hub.push import Destination

        return Destination(repo, config_name, public)
    if public or config_name != "default":
        raise DecontextError("--public and --config-name are for pushing. Add --push REPO, or leave them out.")
    return None
