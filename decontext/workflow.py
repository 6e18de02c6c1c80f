"""A whole run in its order: the checks, the rewriting, then pools and a push if the rows are sound."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from decontext.pipeline.job import Job
from decontext.pipeline.run import Report, run
from decontext.selection.choices import PoolOptions
from decontext.selection.store_pools import check_source, store_pools
from decontext.sources.source import Source

if TYPE_CHECKING:
    from decontext.dataset.push import Destination


def run_and_publish(
    job: Job,
    *,
    pools: PoolOptions | None = None,
    destination: "Destination | None" = None,
    show: Callable[[Report], object] | None = None,
) -> str | None:
    """Do the job, and return the dataset's address if it is pushed. `show` gets the report before pools are made."""
    if destination:
        from decontext.dataset import push  # only now, since the Hub's client is slow to import

    def check(source: Source) -> None:
        if pools:
            check_source(source, pools)
        if destination:
            push.prepare(destination)

    report = run(job, before_work=check)
    if show:
        show(report)
    report.check_failures("so nothing was pushed" if destination else "which is too many")
    if pools:
        store_pools(job.out, pools)
    return push.push(job.out, destination) if destination else None
