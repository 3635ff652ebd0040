"""The embedded engine picks each protein's candidates, and PSI-BLAST itself searches those."""

from pathlib import Path

import numpy as np

from pssmkit.align.iteration import Iteration
from pssmkit.align.masking import MASKED
from pssmkit.core.profile import Profile
from pssmkit.msa.cells import LETTERS
from pssmkit.runtime.memory import MEGABYTE
from pssmkit.search import programs
from pssmkit.search.engines.embedded import Embedded
from pssmkit.search.engines.psiblast import Psiblast, make_database, run_psiblast
from pssmkit.search.packed import Packed
from pssmkit.search.sources import BlastDatabase

_NEAR_MISSES = 100  # that PSI-BLAST may judge otherwise; the rest would only cost time
_TEXT = np.frombuffer(LETTERS.encode().ljust(MASKED) * 2, np.uint8)


class Hybrid(Embedded):
    chance = 1.5e-5
    program_memory = 150 * MEGABYTE

    @staticmethod
    def version() -> str:
        return f"{Psiblast.version()}, {Embedded.version()}"

    def finish(self, iteration: Iteration, packed: Packed, folder: Path) -> Profile:
        if not len(iteration.candidates):
            return iteration.estimate.profile()
        candidates = iteration.candidates
        wanted = np.isin(candidates["subject"], iteration.contenders)
        wanted[np.flatnonzero(~wanted)[:_NEAR_MISSES]] = True
        shortlist = np.sort(candidates[wanted], order="subject")  # PSI-BLAST breaks ties by this order
        letters, starts = packed.read(shortlist["subject"], shortlist["length"])
        text = _TEXT[letters].tobytes()
        with programs.scratch(folder) as own:
            with (own / "subjects").open("wb") as fasta:
                for start, length in zip(starts.tolist(), shortlist["length"].tolist(), strict=True):
                    fasta.write(b">%d\n%s\n" % (start, text[start : start + length]))
            make_database(Path("subjects"), own)
            size = ("-dbsize", self.database.residues)
            return run_psiblast(self, iteration.estimate.sequence, BlastDatabase(own / "db"), own, *size)
