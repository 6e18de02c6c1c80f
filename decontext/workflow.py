"""A whole run in its order: the checks, the rewriting, then pools and a push if the rows are sound."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from decontext.pipeline.job import Job
from decontext.pipeline.run import Report, run
from decontext.selection.choices import PoolOptions
from decontext.selection.store_pools import check_source, store_pools
from decontext.sources.source import Source

if TYPE_CHECKING:
    from decontext.dataset.hub.push import Destination


def run_and_publish(
    job: Job,
    *,
    pools: PoolOptions | None = None,
    destination: "Destination | None" = None,
    show: Callable[[Report], object] | None = None,
) -> str | None:
    """Do the job, and return the dataset's address if it is pushed. `show` gets the report before pools are made."""
    if destination:
        from decontext.dataset.hub import push  # only now, since the Hub's client is slow to import

    def check(source: Source) -> None:
        if pools:
            check_source(source, pools)
        if destination:
            has_folder = {"data": True, "chunks": job.settings.chunk_words, "pools": pools or source.pools}
            folders = [folder for folder, written in has_folder.items() if written]
            push.prepare(destination, licences=source.licences, folders=folders)

    report = run(job, before_work=check)
    if show:
        show(report)
    report.check_failures("so nothing was pushed" if destination else "which is too many")
    if pools:
        store_pools(job.out, pools)
    return push.push(job.out, destination) if destination else None
