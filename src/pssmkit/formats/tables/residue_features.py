"""The user's own numbers for each residue, in one form: a protein's rows together, at positions 1 to L."""

from collections.abc import Iterable

import numpy as np

from pssmkit.core.errors import InputError


def stacked(name: str, arrays: Iterable[tuple[str, np.ndarray]]) -> tuple[dict[str, list], np.ndarray]:
    """Keys and values from one L x K array per protein. Each is let go once copied, and float32 stays so."""
    ids: list[str] = []
    positions: list[int] = []
    values = None
    for id, array in arrays:
        if array.ndim == 3 and len(array) == 1:  # a batch of one, as language models give it
            array = array[0]
        if array.ndim != 2 or not array.size or array.dtype.kind not in "iufb":
            raise InputError(
                f"{name}: {id} is an array of {array.dtype} with the shape {array.shape}. "
                "Give every protein one array of numbers, with a row for each residue."
            )
        if values is None:
            values = np.empty((0, array.shape[1]), np.float32)
        if array.shape[1] != values.shape[1]:
            raise InputError(
                f"{name}: {id} has {array.shape[1]:,} columns, but {ids[0]} has {values.shape[1]:,}. "
                "Give every protein a row for each residue, and the same columns."
            )
        values = values.astype(np.result_type(values, array), copy=False)
        if (end := len(ids) + len(array)) > len(values):
            values.resize((max(end, len(values) * 9 // 8), values.shape[1]), refcheck=False)
        values[len(ids) : end] = array
        ids += [id] * len(array)
        positions += range(1, len(array) + 1)
    assert values is not None
    return {"id": ids, "position": positions}, values[: len(ids)]


def in_order(name: str, keys: dict[str, list], values: np.ndarray) -> tuple[dict[str, list], np.ndarray]:
    """Rows may come in any order, but none may be missing or repeated."""
    numbers = {id: number for number, id in enumerate(dict.fromkeys(keys["id"]))}
    protein = np.array(list(map(numbers.__getitem__, keys["id"])))
    order = np.lexsort((given := np.array(keys["position"], np.float64), protein))
    protein, given = protein[order], given[order]
    expected = np.arange(len(order)) - np.searchsorted(protein, protein) + 1
    ids = np.array(list(numbers), object)[protein].tolist()
    if len(wrong := np.flatnonzero(given != expected)):
        at = wrong[0]
        cause = f"no row for position {expected[at]}"
        if given[at] < expected[at]:
            cause = f"{'more than one' if given[at] >= 1 else 'a'} row for position {given[at]:g}"
        raise InputError(f"{name}: {ids[at]} has {cause}. Give one row for each residue, counted from 1.")
    ordered = (order == np.arange(len(order))).all()
    return {"id": ids, "position": expected.tolist()}, values if ordered else values[order]
