"""Running fits side by side, with results that do not depend on the number of cores."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import cache, partial
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from pssmkit.options import Compute
from pssmkit.runtime.parallel import ordered_map
from pssmkit.runtime.progress import track

Job = TypeVar("Job")
Done = TypeVar("Done")

ONE_CORE = Compute(workers=1)
_VALUES_WORTH_PROCESSES = 2_000_000


def worthwhile(compute: Compute, values: int) -> Compute:
    """A small table is fitted sooner than processes start. Threads will not do: scikit-learn's fits race."""
    return compute if compute.scheduler or values >= _VALUES_WORTH_PROCESSES else ONE_CORE


def run_jobs(
    run: Callable[[Job], Done], jobs: Iterable[Job], compute: Compute, title: str = "", count: int = 0
) -> list[Done]:
    done = []
    with (
        track(title, count) if title else nullcontext(lambda steps: None) as advance,
        closing(ordered_map(partial(_on_one_thread, run), jobs, compute)) as running,
    ):
        for outcome in running:
            done.append(outcome)
            advance(1)
    return done


def _on_one_thread(run: Callable[[Job], Done], job: Job) -> Done:
    with one_thread():
        return run(job)


@contextmanager
def one_thread() -> Iterator[None]:
    """With one thread a fit does not depend on the machine, and these sizes gain little from more."""
    from sklearn.exceptions import ConvergenceWarning

    with _pools().limit(limits=1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        yield


@cache
def _pools() -> ThreadpoolController:
    import sklearn.ensemble  # noqa: F401  (the limit reaches only libraries that are loaded)

    return ThreadpoolController()
