"""Publishing a finished run to the Hugging Face Hub, in one commit."""

import logging
import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import validate_repo_id

from decontext.dataset.card import DEFAULT_CONFIG, hub_folder
from decontext.dataset.folder import CARD, MANIFEST, finished_manifest, read_manifest
from decontext.dataset.manifest import RunManifest
from decontext.dataset.shards import EXPORT_FOLDERS, is_data_file
from decontext.dataset.shared_card import merged_card
from decontext.errors import DecontextError, RunError
from decontext.support.files import locked

T = TypeVar("T")

WAITS = (1, 2, 4, 8, 16)  # seconds before each retry, unless the Hub names its own
_LONGEST_WAIT = 300
# 409 and 412: someone else committed since we read the repository.
_TEMPORARY_STATUSES = frozenset({408, 409, 412, 429, 500, 502, 503, 504})

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Destination:
    repo: str
    config: str = DEFAULT_CONFIG
    public: bool = False

    def __post_init__(self) -> None:
        try:
            validate_repo_id(self.repo)
        except ValueError:
            raise DecontextError(f"{self.repo!r} is not a Hub repository id. Write it as owner/name.") from None
        if not re.fullmatch(r"[A-Za-z0-9]([\w.]|-(?!-)){0,90}", self.config, re.ASCII):
            raise DecontextError(f"--config-name {self.config!r} must be letters, digits, '.', '_' and '-'.")
        if (ending := self.config.rpartition("-")[2]) in ("pools", *EXPORT_FOLDERS, "labelled", "export"):
            raise DecontextError(f"--config-name must not end in {ending!r}, which names a part of a dataset.")
        if not get_token():
            raise DecontextError(
                "There is no Hub token. Run `hf auth login`, or set HF_TOKEN to a token that can write."
            )


def prepare(destination: Destination) -> str:
    """Prove that a push can work, by creating the repository if it is missing. Returns its full id."""
    api = HfApi()

    def attempt() -> str:
        url = api.create_repo(destination.repo, repo_type="dataset", private=not destination.public, exist_ok=True)
        repo = destination.repo if "/" in destination.repo else url.repo_id
        try:
            api.auth_check(repo, repo_type="dataset", write=True)
        except HTTPError as error:
            if _status(error) != 404:  # a mirror may lack this route; the commit then decides
                raise
        # Creating an existing repository leaves its visibility as it was.
        private = api.dataset_info(repo, revision="main").private
        if private is False and not destination.public:
            raise DecontextError(
                f"{repo} exists and is public. Add --public to push to it, or name another repository."
            )
        if private and destination.public:
            _log.warning("%s exists and is private, and stays so. Change that in its settings on the Hub.", repo)
        return repo

    return _retrying(attempt, destination.repo)


def push(folder: Path, destination: Destination) -> str:
    """Publish a finished folder, and return the address of the dataset."""
    if read_manifest(folder) is None:
        finished_manifest(folder)  # its refusal must come before the lock, which would create a mistyped folder
    with locked(folder):
        manifest = finished_manifest(folder)
        repo, api = prepare(destination), HfApi()
        _retrying(lambda: _commit(api, folder, manifest, repo, destination.config), repo)
    return f"{api.endpoint}/datasets/{repo}"


def _commit(api: HfApi, folder: Path, manifest: RunManifest, repo: str, config: str) -> None:
    """Make one attempt. Each reads the repository afresh, since someone else may have committed."""
    parent = api.dataset_info(repo, revision="main").sha
    remote = set(api.list_repo_files(repo, repo_type="dataset", revision=parent))
    card = ""
    if CARD in remote:
        with tempfile.TemporaryDirectory() as scratch:
            path = api.hf_hub_download(repo, CARD, repo_type="dataset", revision=parent, local_dir=scratch)
            card = Path(path).read_text(encoding="utf-8-sig")
    home = hub_folder(manifest, config)
    shards = {f"{home}/{name}": folder / name for name in manifest.files if is_data_file(name)}
    present = {name for name in remote if name.startswith(f"{home}/") and is_data_file(name.partition("/")[2])}
    if present and f"{home}/{MANIFEST}" not in remote:
        raise DecontextError(
            f"{repo} has files under {home}/ that decontext did not push. Choose another --config-name."
        )
    operations = [
        *(CommitOperationAdd(name, path) for name, path in shards.items()),
        *(CommitOperationDelete(name) for name in sorted(present - shards.keys())),
        CommitOperationAdd(f"{home}/{MANIFEST}", manifest.to_json().encode()),
        CommitOperationAdd(CARD, merged_card(card, manifest, config, repo).encode()),
    ]
    message = f"Update {home}: {manifest.statistics.rows:,} answers"
    api.create_commit(repo, operations, commit_message=message, repo_type="dataset", parent_commit=parent)  # type: ignore[arg-type]


def _retrying(attempt: Callable[[], T], repo: str) -> T:
    waits = iter(WAITS)
    while True:
        try:
            return attempt()
        except OfflineModeIsEnabled as error:
            raise DecontextError("Offline mode is on. Unset HF_HUB_OFFLINE to push.") from error
        except (HTTPError, RuntimeError, ValueError, FileNotFoundError) as raised:
            # The client wraps the failure of an upload or a download in an error of another type.
            failure = raised if isinstance(raised, HTTPError) else raised.__cause__
            status, reason = _status(failure), " ".join(str(failure or raised).split())[:300]
            if status in (401, 403):
                raise DecontextError(
                    f"The Hub refused the token for {repo} (HTTP {status}). Log in with a token that can write there: "
                    "run `hf auth login`, or set HF_TOKEN."
                ) from raised
            passing = isinstance(failure, HTTPError) and (status is None or status in _TEMPORARY_STATUSES)
            if not passing or (wait := next(waits, None)) is None:
                raise RunError(f"The Hub did not take {repo}: {reason}") from raised
            asked = failure.response.headers.get("Retry-After", "") if status else ""  # type: ignore[union-attr]
            wait = min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else wait
            _log.warning(
                "%s. Trying again in %d s.",
                f"The Hub answered {status}" if status else "The Hub is out of reach",
                wait,
            )
            time.sleep(wait)


def _status(error: BaseException | None) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)
