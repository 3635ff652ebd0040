"""Numba kernels that cost nothing until they are called."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from importlib import import_module
from typing import Any


class Kernel:
    """A function that Numba compiles on first call, keeps on disk, and runs without the GIL.

    A kernel may call other kernels. Numba's cache watches only the caller's file, so after editing a kernel
    or a constant that another file's kernels use, touch that file too.
    """

    def __init__(self, function: Callable[..., Any], reorder_sums: bool = False) -> None:
        self.interpreted = function
        self._fastmath = {"reassoc", "contract", "nsz"} if reorder_sums else False
        update_wrapper(self, function)

    @cached_property
    def compiled(self) -> Any:
        import numba

        options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": self._fastmath}
        try:
            return numba.njit(cache=True, **options)(self.interpreted)
        except RuntimeError:  # no folder is writable
            return numba.njit(**options)(self.interpreted)

    @property
    def _numba_type_(self) -> Any:
        return self.compiled._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return _imported, (self.interpreted.__module__, self.interpreted.__name__)


def _imported(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


def kernel(function: Callable[..., Any]) -> Kernel:
    """Compile with strict floating-point order."""
    return Kernel(function)


def summing_kernel(function: Callable[..., Any]) -> Kernel:
    """Compile with leave to reorder sums, which lets their loops use vector instructions."""
    return Kernel(function, reorder_sums=True)
