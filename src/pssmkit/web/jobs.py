"""The queue. A job is first checked, which is quick and has a lane of its own, and then run."""

import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from filelock import BaseFileLock, FileLock, Timeout

from pssmkit.core.errors import ProgramError
from pssmkit.web.forms.fields import BORROWED
from pssmkit.web.settings import MAX_WAITING_JOBS, RUNNING_JOBS
from pssmkit.web.store import PRODUCTS, Job, Store, Thing
from pssmkit.web.workers import Worker, Workers

_STOPPED: dict[str, Any] = {"error": {"message": "The job stopped early, perhaps for lack of memory."}}


class QueueFull(ProgramError):
    pass


@dataclass
class _Active:
    job: Job
    claim: BaseFileLock
    """Held while the job is active, so that another server on the same folder leaves it alone."""
    progress: dict[str, Any] = field(default_factory=dict)
    started: bool = False
    worker: Worker | None = None
    cancelled: bool = False


class Jobs:
    def __init__(self, store: Store, worker: list[str]) -> None:
        self._store, self._workers = store, Workers(worker)
        self._active: dict[str, _Active] = {}
        self._stopping = False
        self.lock = threading.RLock()
        """Hold it to change a record that is already saved."""

    def __enter__(self) -> Self:
        with self.lock:
            self._workers.prepare()
            for listed in reversed(self._store.all()):
                if isinstance(listed, Job) and listed.active and (job := self._store.job(listed.id)):
                    with suppress(Timeout):  # the last server stopped before it was done
                        self._enqueue(job, "checking" if job.state == "checking" else "waiting")
        return self

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self._stopping = True
        self._workers.close()

    def check_room(self) -> None:
        if len(self._active) >= RUNNING_JOBS + MAX_WAITING_JOBS:
            raise QueueFull(f"The queue is full: {MAX_WAITING_JOBS} jobs are waiting. Try again in a while.")

    def submit(self, job: Job, state: str = "checking") -> None:
        with self.lock:
            self.check_room()
            self._enqueue(job, state)

    def progress(self, job: Job) -> dict[str, Any]:
        """Its stage or, while it waits, how many wait before it."""
        with self.lock:
            if (active := self._active.get(job.id)) is None:
                return {}
            waiting = [id for id, each in self._active.items() if each.job.state == "waiting"]
            return {"place": waiting.index(job.id) + 1} if job.id in waiting else active.progress

    def change(self, id: str, edit: Callable[[Thing], None]) -> None:
        """Edit a record, also that of a job at work."""
        with self.lock:
            if thing := self._active[id].job if id in self._active else self._store.get(id):
                edit(thing)
                self._store.save(thing)

    def cancel(self, job: Job) -> None:
        with self.lock:
            if active := self._active.get(job.id):
                active.cancelled = True
                if active.worker:
                    active.worker.stop()
                elif not active.started:
                    self._leave(active, "cancelled")

    def _enqueue(self, job: Job, state: str) -> None:
        claim = FileLock(self._store.folder(job) / "lock", blocking=False, thread_local=False)
        claim.acquire()
        job.state = state
        self._store.save(job)
        self._active[job.id] = _Active(job, claim)
        self._dispatch()

    def _dispatch(self) -> None:
        for active in self._active.values():
            state, lanes = ("checking", 1) if active.job.state == "checking" else ("running", RUNNING_JOBS)
            busy = sum(each.started and each.job.state == state for each in self._active.values())
            if not active.started and busy < lanes and not self._stopping:
                active.started, active.job.state = True, state
                self._save(active.job)
                threading.Thread(target=self._work, args=[active], daemon=True).start()

    def _work(self, active: _Active) -> None:
        job, start = active.job, time.monotonic()
        try:
            # A worker that was killed while idle gives no sign of life, and is no fault of the job's.
            outcome = self._ask(active) or (None if active.progress else self._ask(active)) or _STOPPED
            if job.state == "running" and "error" not in outcome:
                job.seconds = time.monotonic() - start
                self._keep_results(job, **outcome)
        except (OSError, ProgramError) as error:
            outcome = {"error": {"message": f"The server could not do this job: {error}"}}
        with self.lock:
            if self._stopping:
                return
            if job.state == "running" and "error" not in outcome:
                self._leave(active, "done")
            elif active.cancelled:
                self._leave(active, "cancelled")
            elif "error" in outcome:
                job.error = outcome["error"]
                self._leave(active, "failed")
            else:
                job.commands, job.understood = outcome["commands"], outcome["understood"]
                if job.understood["long"] and not job.confirmed:
                    self._leave(active, "ready")
                else:
                    active.started, active.progress, job.state = False, {}, "waiting"
                    self._save(job)
            self._dispatch()

    def _ask(self, active: _Active) -> dict[str, Any] | None:
        with self.lock:
            if active.cancelled or self._stopping:
                return None
            active.worker = worker = self._workers.take()
        outcome = None
        for report in worker.ask({"store": str(self._store.root), "job": asdict(active.job)}):
            if outcome := report.get("outcome"):
                break
            active.progress = report
        with self.lock:
            active.worker = None
            if outcome and not active.cancelled:
                self._workers.give_back(worker)
            elif not self._stopping:
                self._workers.prepare()
        return outcome

    def _keep_results(self, job: Job, files: list[str], about: dict[str, Any]) -> None:
        folder = self._store.folder(job)
        for file in PRODUCTS.keys() & set(files):
            thing = Thing(kind=PRODUCTS[file], name=job.name, owner=job.owner, files=[file], about=about)
            job.made[file] = self._store.add(thing, folder).id
            (folder / file).unlink()
        job.files = [file for file in files if file not in PRODUCTS]

    def _leave(self, active: _Active, state: str) -> None:
        job = self._active.pop(active.job.id).job
        job.state = state
        self._save(job)
        if state != "ready":  # what is deleted later must not live on here
            for name in BORROWED:
                shutil.rmtree(self._store.folder(job) / name, ignore_errors=True)
        active.claim.release()

    def _save(self, job: Job) -> None:
        with suppress(ProgramError):  # a full disk must not stop the queue
            self._store.save(job)
