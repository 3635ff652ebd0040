"""Checking or running one job, with its progress reported and its messages kept."""

import logging
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from importlib import import_module
from typing import Any

import pssmkit
from pssmkit.core.errors import PssmkitError
from pssmkit.runtime.overwriting import guarding_inputs
from pssmkit.runtime.progress import Advance, log, showing
from pssmkit.web.store import Job, Store
from pssmkit.web.work.checking import check
from pssmkit.web.work.running import run_job

Report = Callable[..., None]

_SECONDS_BETWEEN_REPORTS = 0.2


def warming_up() -> Iterator[object]:
    """What most jobs need, a piece at a time, so that a job that arrives waits only for the piece in hand."""
    log.addHandler(logging.NullHandler())  # outside a job, messages are for nobody
    yield pssmkit.extract(pssmkit.Profile([[0] * 20] * 3), "pse_pssm") is not None  # starts Numba
    for module in ("search.build", "search.engines.embedded", "workflows.plot", "learn.pair_model"):
        yield import_module(f"pssmkit.{module}")


class _Messages(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.kept: dict[tuple[bool, str], None] = {}
        """Whether each is a warning, and its text. Steps that read the same input say the same, once."""

    def emit(self, record: logging.LogRecord) -> None:
        self.kept[record.levelno >= logging.WARNING, record.getMessage()] = None


def carry_out(store: Store, job: Job, report: Report) -> dict[str, Any]:
    """The outcome: what was understood, what was written, or an error."""
    checking = job.state == "checking"
    idle = "Reading the input" if checking else "Working"
    report(stage=idle)
    log.setLevel(logging.INFO)
    log.addHandler(messages := _Messages())
    try:
        with chdir(store.folder(job)), guarding_inputs(), showing(_display(report, idle)):
            return check(store, job) if checking else run_job(job)
    except PssmkitError as error:
        known = {name: getattr(error, name, None) for name in ("field", "reading", "columns")}
        return {"error": {"message": str(error), **known}}
    except MemoryError:
        return {
            "error": {"message": "The server ran out of memory. Use fewer proteins or descriptors at a time."}
        }
    except Exception:
        traceback.print_exc()
        return {"error": {"message": "pssmkit failed unexpectedly; the server's log has the details."}}
    finally:
        log.removeHandler(messages)
        with suppress(PssmkitError):
            store.note(job, "messages", list(messages.kept))


def _display(report: Report, idle: str) -> Any:
    stages = [idle]

    @contextmanager
    def display(stage: str, total: int | None) -> Iterator[Advance]:
        done, shown = 0, 0.0

        def advance(steps: int) -> None:
            nonlocal done, shown
            done += steps
            if time.monotonic() - shown > _SECONDS_BETWEEN_REPORTS:
                shown = time.monotonic()
                report(stage=stage, done=done, total=total)

        stages.append(stage)
        advance(0)
        try:
            yield advance
        finally:
            stages.remove(stage)
            report(stage=stages[-1])

    return display
