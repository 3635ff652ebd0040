"""Running fits side by side, with results that do not depend on the number of cores."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from functools import cache, partial
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from pssmkit.options import Compute
from pssmkit.runtime.parallel import ordered_map
from pssmkit.runtime.progress import track

Job = TypeVar("Job")
Done = TypeVar("Done")

ONE_CORE = Compute(workers=1)
_VALUES_WORTH_PROCESSES = 3_000_000


def worthwhile(compute: Compute, values: np.ndarray) -> Compute:
    """A small table is fitted sooner than processes start. Threads will not do: scikit-learn's fits race."""
    return compute if compute.scheduler or values.size >= _VALUES_WORTH_PROCESSES else ONE_CORE


def run_jobs(
    run: Callable[[Job], Done], jobs: Iterable[Job], compute: Compute, title: str = "", count: int = 0
) -> list[Done]:
    done = []
    with (
        track(title, count) if title else nullcontext(lambda steps: None) as advance,
        closing(ordered_map(partial(on_one_thread, run), jobs, compute)) as running,
    ):
        for outcome in running:
            done.append(outcome)
            advance(1)
    return done


def on_one_thread(run: Callable[[Job], Done], job: Job) -> Done:
    from sklearn.exceptions import ConvergenceWarning

    with _pools().limit(limits=1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return run(job)


@cache
def _pools() -> ThreadpoolController:
    import sklearn.ensemble  # noqa: F401  (the limit reaches only libraries that are loaded)

    return ThreadpoolController()
