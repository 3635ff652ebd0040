"""Listed sites as tasks."""

import itertools
from collections.abc import Iterator

import numpy as np

from pssmkit.core.alphabet import AMINO_ACIDS
from pssmkit.core.profile_set import ProfileSet
from pssmkit.extraction.plan import Task
from pssmkit.formats.tables import Site, Sites
from pssmkit.runtime.problems import Problems

_SITES_PER_TASK = 2000


def site_tasks(
    profiles: ProfileSet,
    sites: Sites,
    mutations: bool,
    problems: Problems,
) -> tuple[list[int], Iterator[Task]]:
    """Each task's protein, and the tasks: one for each run of sites in the same protein."""
    proteins = profiles.id_index.locate(sites.proteins, sites.name).tolist()
    runs = [
        list(rows)
        for _, rows in itertools.groupby(range(len(proteins)), lambda i: (proteins[i], i // _SITES_PER_TASK))
    ]

    def tasks() -> Iterator[Task]:
        for rows in runs:
            profile = profiles[proteins[rows[0]]]
            kept = []
            for place in (sites.sites[row] for row in rows):
                if mutations and not _is_substitution(place):
                    problems.report(
                        f"{sites.name}: {profile.id} {place.residue}{place.position}: a mutation joins two of the "
                        "20 amino acids, as in A123V."
                    )
                else:
                    kept.append((place.position - 1, AMINO_ACIDS.find(place.mutant)))
            yield Task(profile, np.array(kept, np.intp).reshape(-1, 2))

    return [proteins[rows[0]] for rows in runs], tasks()


def _is_substitution(place: Site) -> bool:
    return bool(place.mutant) and place.mutant in AMINO_ACIDS and place.residue in AMINO_ACIDS
