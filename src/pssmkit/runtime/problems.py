"""What happens to a protein that cannot be used."""

from typing import get_args

from pssmkit.core.errors import InputError, UsageError
from pssmkit.options import OnError
from pssmkit.runtime.progress import log


class Problems:
    """Stops at the first problem or, on request, lists each one and lets the work go on."""

    def __init__(self, on_error: OnError = "stop", *, advice: bool = True) -> None:
        if on_error not in get_args(OnError):
            raise UsageError(f"on_error must be one of {', '.join(get_args(OnError))}; not {on_error!r}.")
        self.on_error = on_error
        self.advice = advice
        """Whether an error may point to --on-error."""
        self.messages: list[str] = []

    def report(self, message: str, *, nan_possible: bool = False) -> None:
        if self.on_error == "stop":
            ways = "skip (or nan)" if nan_possible else "skip"
            raise InputError(message + f" To go on without it, use --on-error {ways}." * self.advice)
        self.messages.append(message)
        log.warning(f"{'Left as NaN' if nan_possible and self.on_error == 'nan' else 'Skipped'}: {message}")
