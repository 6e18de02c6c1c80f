"""Publishing a finished run to the Hugging Face Hub, so that readers see all of it or none."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, DatasetCard, HfApi, get_token
from huggingface_hub.errors import HTTPError
from huggingface_hub.utils import validate_repo_id

from decontext.dataset.card import DEFAULT_CONFIG, card_configs, config_entry, describe, hub_folder, part_name
from decontext.dataset.folder import CARD, MANIFEST, finished_manifest, read_manifest
from decontext.dataset.hub.repository import FILES_PER_COMMIT, Layout, Repository
from decontext.dataset.hub.retries import retrying, status_of
from decontext.dataset.hub.shared_card import merged_card
from decontext.dataset.manifest import RunManifest
from decontext.dataset.shards import EXPORT_FOLDERS, SHARD_NAME, is_data_file
from decontext.errors import DecontextError
from decontext.support.batches import batched
from decontext.support.files import locked

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Destination:
    """Where a run is to be published. Making one checks the names, and that there is a token."""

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


def prepare(destination: Destination, *, licences: Sequence[str] = (), folders: Sequence[str] = ("data",)) -> None:
    """Prove before a run that the Hub will take it: its token, its configs' names and a card with these licences."""
    api, home = HfApi(), destination.config
    repo = retrying(lambda: _create(api, destination), destination.repo)
    configs = [
        config_entry(part_name(home, folder), "0" * 16, {"train": Layout(home).glob(folder, "train")})
        for folder in folders
    ]

    def check() -> None:
        repository = Repository.read(api, repo)
        _check_home(repository, home)
        _validate(merged_card(repository, home, configs, licences, ""), repo)

    retrying(check, repo)


def push(folder: Path, destination: Destination) -> str:
    """Publish a finished folder, and return the address of the dataset."""
    if read_manifest(folder) is None:
        finished_manifest(folder)  # its refusal must come before the lock, which would create a mistyped folder
    with locked(folder):
        manifest, api = finished_manifest(folder), HfApi()
        repo = retrying(lambda: _create(api, destination), destination.repo)
        made: list[str] = []  # the commits

        def attempt() -> None:
            """Do what is left to do. It reads the repository afresh, since someone else may have committed."""
            repository = Repository.read(api, repo)
            parent = repository.commit
            for message, operations in _commits(repository, folder, manifest, destination.config):
                commit = api.create_commit(
                    repo, operations, commit_message=message, repo_type="dataset", parent_commit=parent
                )
                if commit.oid != parent:  # the client skips a commit that changes nothing
                    made.append(parent := commit.oid)

        retrying(attempt, repo, progress=lambda: len(made))
    return f"{api.endpoint}/datasets/{repo}"


def _create(api: HfApi, destination: Destination) -> str:
    """Create the repository if it is missing, check that we may write to it, and return its full id."""
    url = api.create_repo(destination.repo, repo_type="dataset", private=not destination.public, exist_ok=True)
    repo = destination.repo if "/" in destination.repo else url.repo_id
    try:
        api.auth_check(repo, repo_type="dataset", write=True)
    except HTTPError as error:
        if status_of(error) != 404:  # a mirror may lack this route; the commit then decides
            raise
    # Creating an existing repository leaves its visibility as it was.
    private = api.dataset_info(repo, revision="main").private
    if private is False and not destination.public:
        raise DecontextError(f"{repo} exists and is public. Add --public to push to it, or name another repository.")
    if private and destination.public:
        _log.warning("%s exists and is private, and stays so. Change that in its settings on the Hub.", repo)
    return repo


def _commits(
    repository: Repository, folder: Path, manifest: RunManifest, config: str
) -> Iterator[tuple[str, list[CommitOperation]]]:
    """Yield the message and operations of each commit that a push needs. Only one of them changes what readers see."""
    home = hub_folder(manifest, config)
    _check_home(repository, home)
    layout = Layout.choose(manifest, home, repository)
    configs = card_configs(manifest, config, layout.glob)
    card = merged_card(repository, home, configs, manifest.input.licences, describe(manifest, "###", config))
    _validate(card, repository.name)

    files = {layout.path(name): name for name in manifest.files if is_data_file(name)}
    unseen = {path for path, name in files.items() if layout.version and SHARD_NAME.fullmatch(name)}
    # Their folder is named after their content, so those that an earlier attempt left are right.
    missing = sorted(unseen - repository.files)
    for number, paths in enumerate(batched(missing, FILES_PER_COMMIT)):
        _log.info(
            "Uploading shards: %d of %d are there.",
            len(unseen) - len(missing) + number * FILES_PER_COMMIT,
            len(unseen),
        )
        yield f"Upload shards of {home}", [CommitOperationAdd(path, folder / files[path]) for path in paths]

    # A stale shard in the plain layout would match that layout's globs, so there it goes as the card changes.
    stale = repository.plain_files(home) - files.keys()
    stale_now, stale_later = (set(), stale) if layout.version else (stale, set())
    yield (
        f"Update {home}: {manifest.statistics.rows:,} answers",
        [
            *(CommitOperationAdd(path, folder / name) for path, name in files.items() if path not in unseen),
            *map(CommitOperationDelete, sorted(stale_now)),
            CommitOperationAdd(f"{home}/{MANIFEST}", manifest.to_json().encode()),
            CommitOperationAdd(CARD, card.encode()),
        ],
    )
    for paths in batched(sorted(stale_later | (repository.versioned_files(home) - unseen)), FILES_PER_COMMIT):
        yield f"Remove earlier shards of {home}", list(map(CommitOperationDelete, paths))


def _check_home(repository: Repository, home: str) -> None:
    if repository.plain_files(home) and not repository.is_ours(home):
        raise DecontextError(
            f"{repository.name} has files under {home}/ that decontext did not push. Choose another --config-name."
        )


def _validate(card: str, repo: str) -> None:
    """Ask the Hub whether it accepts a card's metadata."""
    try:
        DatasetCard(card).validate()
    except ValueError as error:
        reason = " ".join(str(error).split())[:500]
        raise DecontextError(
            f"The Hub refuses the card of {repo}: {reason} If the card there says so already, mend it on the Hub."
        ) from error
