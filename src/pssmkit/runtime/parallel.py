"""One ordered, bounded map over threads, processes or a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any, TypeVar

from pssmkit.core.errors import ProgramError, UsageError
from pssmkit.options import Compute
from pssmkit.runtime.extras import require

Item = TypeVar("Item")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def core_count(compute: Compute) -> int:
    """The local cores to use: as asked, or all that this process is allowed."""
    if compute.workers is None:
        from loky import cpu_count

        return int(cpu_count())
    if compute.workers < 1:
        raise UsageError(f"workers must be 1 or more, not {compute.workers}.")
    return compute.workers


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    compute: Compute,
    *,
    threads: bool = False,
    ahead: int = 2,
) -> Generator[Result, None, None]:
    """Yield ``function(item)`` in order, with at most ``ahead`` items per worker under way.

    ``threads`` suits local work that releases the GIL. A cluster needs function and items to be picklable.
    """
    if compute.scheduler is None and core_count(compute) == 1:
        yield from map(function, items)
        return
    with _executor(compute, threads) as (executor, slots):
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(executor.submit(function, item))
                if len(pending) >= slots * ahead:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor as error:
            raise ProgramError(
                "A worker was killed, probably for lack of memory. Use fewer workers."
            ) from error
        finally:
            # Local pools drop their own work as they shut down, and loky fails on futures that were cancelled.
            for future in pending if compute.scheduler is not None else ():
                future.cancel()


@contextmanager
def _executor(compute: Compute, threads: bool) -> Iterator[tuple[Executor, int]]:
    with ExitStack() as stack:
        if compute.scheduler is not None:
            client = stack.enter_context(dask_client(compute.scheduler))
            yield client.get_executor(pure=False), max(2, sum(client.nthreads().values()))
        elif threads:
            pool = ThreadPoolExecutor(core_count(compute))
            # Not waiting lets the caller stop the programs that these threads are blocked on.
            stack.callback(pool.shutdown, wait=False, cancel_futures=True)
            yield pool, core_count(compute)
        else:
            # Unlike multiprocessing, loky neither forks nor re-runs the user's script.
            from loky import ProcessPoolExecutor

            processes = ProcessPoolExecutor(core_count(compute), env=_ONE_THREAD, timeout=30)
            stack.callback(processes.shutdown, kill_workers=True)
            yield processes, core_count(compute)


def dask_client(scheduler: Any) -> AbstractContextManager[Any]:
    """The user's own Client, which stays open, or one for an address."""
    if not isinstance(scheduler, str):
        return nullcontext(scheduler)
    try:
        return require("distributed", "dask").Client(scheduler, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise ProgramError(f"No Dask scheduler answers at {scheduler}. Check the address.") from error
