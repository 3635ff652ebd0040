"""A request's proteins without a search, or with the search of only one."""

from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, some
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.alignments import is_alignment
from pssmkit.formats.sequence_files import sequence_documents
from pssmkit.formats.tables import with_negatives
from pssmkit.loading import Proteins, needs_search
from pssmkit.runtime.progress import log


class Unsearched(Proteins):
    """Each sequence gets a blank profile, which is enough to read tables against."""

    to_search = 0

    def _run_search(self, sequences: dict[str, str]) -> None:
        ids, self.to_search = list(sequences), len(sequences)

        def blank(position: int) -> Profile:
            letters = sequences[ids[position]]
            return Profile(np.zeros((len(letters), 20), np.int8), id=ids[position], sequence=letters)

        self._searched = ProfileSet.lazy(ids, blank)


def searches(request: Any) -> bool:
    """A form always has a database chosen, so the files say whether it is meant."""
    if request.db is None:
        if needs_search(request.profiles, request, asked=False):
            raise InputError("Sequences need a database. Choose one, or give PSSMs or alignments.", "db")
        return False
    documents = (document for input in request.profiles for document in sequence_documents(input, request))
    return any(document and not is_alignment(document) for document in documents)


def inputs_of(request: Any) -> list[Any]:
    """With the tables that bring sequences of their own."""
    inputs = request.profiles
    for name in ("negatives", "test") if request.db else ():
        inputs = with_negatives(inputs, getattr(request, name, None), request)
    return inputs


def one_profile(request: Any) -> Profile:
    """The protein that a picture shows. Its name is checked first, and no other is searched."""
    proteins = Unsearched(request.profiles, request).collect()
    try:
        position = proteins.id_index.locate([request.protein or proteins.ids[0]])[0]
    except InputError as error:
        raise InputError(
            f"No protein is called {request.protein!r}, or several are. The input has {some(proteins.ids, 10)}.",
            "protein",
        ) from error
    if request.protein is None and len(proteins) > 1:
        log.warning(f"Drawing the first protein of {some(proteins.ids)}. --protein picks another.")
    if request.db is None:
        return proteins[position]
    return Proteins(request.profiles, request).collect(f"{position + 1}/{len(proteins)}")[0]
