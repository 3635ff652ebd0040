"""Iterating with candidates that another program finds. Our own stages align and score them."""

from collections.abc import Callable, Iterator

import numpy as np

from pssmkit.align.iteration import Iteration
from pssmkit.core.profile import Profile
from pssmkit.msa.pssm import Estimate
from pssmkit.options import Compute
from pssmkit.runtime.parallel import ordered_map
from pssmkit.search.engines.base import Engine
from pssmkit.search.packed import Packed

Find = Callable[[dict[int, Estimate]], dict[int, list[int]]]
"""From profiles to the numbers of their candidates in the database, best first."""


def iterate(engine: Engine, sequences: list[str], find: Find) -> Iterator[Profile]:
    packed = Packed.of(engine.database)
    iterations = [
        Iteration(each, engine.database.residues, engine.rounds, engine.evalue) for each in sequences
    ]

    def advance(found: tuple[int, list[int]]) -> None:
        iterations[found[0]].advance(packed.candidates(np.array(found[1], np.intp)), packed.read)

    while wanted := {k: each.wanted.estimate for k, each in enumerate(iterations) if each.wanted}:
        list(ordered_map(advance, find(wanted).items(), Compute(workers=engine.threads), threads=True))
    return (iteration.estimate.profile() for iteration in iterations)
