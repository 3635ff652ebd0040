"""Does the web app's jobs in a process that has already loaded everything.

Each line on standard input is an order, as JSON. Each line written back is a report: a stage's progress or, last,
the outcome.
"""

import json
import os
import queue
import signal
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from pssmkit.runtime.allocator import keep_freed_memory
from pssmkit.web.store import Job, Store
from pssmkit.web.work.orders import carry_out, warming_up


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one would cut the cleaning up short
    raise KeyboardInterrupt


def _listen(pipe: TextIO, orders: queue.SimpleQueue[str]) -> None:
    for line in pipe:
        orders.put(line)
    os.kill(os.getpid(), signal.SIGTERM)  # the server is gone, however it went


def main() -> None:
    keep_freed_memory()
    # Orders and reports get descriptors of their own, which a job's programs can neither read nor print to.
    pipe, reports = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    orders: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[pipe, orders], daemon=True).start()

    def report(**message: Any) -> None:
        reports.write(json.dumps(message) + "\n")

    preparations = warming_up()
    while True:
        while orders.empty() and next(preparations, None):
            pass
        order = json.loads(orders.get())
        # Only a job has anything to clean up. Between jobs the signal simply ends the process, even mid-import.
        signal.signal(signal.SIGTERM, _interrupt)
        outcome = carry_out(Store(Path(order["store"])), Job(**order["job"]), report)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        report(outcome=outcome)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        main()
