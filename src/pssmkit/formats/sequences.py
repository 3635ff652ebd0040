"""Joining profiles to the sequences that they were made from."""

import os
import re
from collections.abc import Mapping

import numpy as np

from pssmkit.core.alphabet import AMINO_ACIDS, OTHER, encode
from pssmkit.core.errors import InputError, some
from pssmkit.core.ids import IdIndex
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.document import PathLike
from pssmkit.formats.pairing import pair_by_evidence
from pssmkit.formats.sequence_files import sequences_at
from pssmkit.formats.soundness import CONSTANT, Flaw, find_flaw, residue_flaw
from pssmkit.options import Tables
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log


def with_sequences(
    profiles: ProfileSet,
    sequences: PathLike | Mapping[str, str],
    problems: Problems,
    tables: Tables = Tables(),
    aliases: Mapping[str, str] | None = None,
) -> ProfileSet:
    """The profiles in the order of the sequences, each with its residues and checked against them.

    ``aliases`` has the proteins' names for ids that are only numbers.
    """
    where = "the sequences"
    if isinstance(sequences, str | os.PathLike):
        where, sequences = str(sequences), sequences_at(sequences, tables, problems)
    names = list(sequences)
    matches = _match_ids(profiles.ids, names)
    nameless = not matches and _unnamed(profiles)
    if nameless and len(profiles) == len(names) == 1:
        matches = {names[0]: 0}
    elif nameless and not (
        matches := _match_ids([(aliases or {}).get(id, id) for id in profiles.ids], names)
    ):
        matches = _match_contents(profiles, sequences, where, problems)
    matched = set(matches.values())
    if missing := [name for name in names if name not in matches]:
        _report(
            problems, missing, f"in {where} but without a profile", "Build the profile or remove the record."
        )
    if unlisted := [id for position, id in enumerate(profiles.ids) if position not in matched]:
        _report(problems, unlisted, f"without a sequence in {where}", "Add the record or remove the profile.")

    kept: list[tuple[int, str, str]] = []
    for name in filter(matches.__contains__, names):
        profile, residues = profiles[matches[name]], sequences[name].upper()
        if difference := _difference(profile, residues):
            problems.report(
                f"{profile.id} does not match {name} in {where}: {difference}. Build its profile again."
            )
        elif profile.sequence is None and (flaw := _flaw(profile, residues)):
            problems.report(f"{profile.id}, with {name} in {where}: {flaw.message}")
        else:
            id = name if nameless and len(profiles) > 1 else profile.id
            kept.append((matches[name], id, profile.sequence or residues))
    if not kept:
        raise InputError(f"No profile matches a sequence in {where}.")
    return ProfileSet.lazy(
        [id for _, id, _ in kept],
        lambda row: profiles[kept[row][0]].replace(id=kept[row][1], sequence=kept[row][2]),
    )


def _report(problems: Problems, ids: list[str], cause: str, remedy: str) -> None:
    for listed in [some(ids)] if problems.on_error == "stop" else ids:
        problems.report(f"{listed}: {cause}. {remedy}")


def _match_ids(ids: list[str], names: list[str]) -> dict[str, int]:
    """The position of each sequence's profile."""
    index = IdIndex(names)
    matches: dict[str, int] = {}
    for position, id in enumerate(ids):
        if (found := index.find(id)) is not None and (names[found] not in matches or names[found] == id):
            matches[names[found]] = position
    return matches


def _unnamed(profiles: ProfileSet) -> bool:
    """Whether there is one profile, or the ids differ only in their numbers."""
    return len({re.sub(r"\d+", "0", id) for id in profiles.ids}) == 1


def _match_contents(
    profiles: ProfileSet, sequences: Mapping[str, str], where: str, problems: Problems
) -> dict[str, int]:
    names = list(sequences)
    pairs = pair_by_evidence(profiles, [letters.upper() for letters in sequences.values()])
    paired = set(pairs.values())
    left = [id for position, id in enumerate(profiles.ids) if position not in paired]
    if left and len(pairs) < len(names) and (problems.on_error == "stop" or not pairs):
        raise InputError(
            f"{some(left)}: no sequence in {where} has this name, and the scores do not show which one is "
            "meant. Their order is not trusted, as files sort 10 before 2 and MMseqs2 shuffles. Name each "
            "profile after its protein, or put MMseqs2's NAME.lookup beside NAME.pssm."
        )
    log.info(f"The profiles have only numbers for names, so each is paired by its contents with {where}.")
    return {names[index]: position for index, position in pairs.items()}


def _flaw(profile: Profile, residues: str) -> Flaw | None:
    """What is wrong with a matrix that came without residues, now that they are known."""
    if profile.origin.format is not None:  # the rest was checked as the file was read
        return residue_flaw(profile.compact_scores, residues)
    flaw = find_flaw(profile.replace(sequence=residues))
    return None if flaw is CONSTANT else flaw


def _difference(profile: Profile, residues: str) -> str | None:
    if profile.sequence is not None:
        # PSI-BLAST gives a final * a row, and prints some rare letters as X.
        own = profile.sequence.rstrip("*")
        if own != residues:
            for position, (ours, theirs) in enumerate(zip(own, residues, strict=False), 1):
                if ours != theirs and (ours != "X" or theirs in AMINO_ACIDS):
                    return f"position {position} is {ours} in the profile and {theirs} in the sequence"
    length = len(profile) if profile.sequence is None else len(own)
    if length != len(residues):
        return (
            f"the profile has {length} rows and the sequence {len(residues)} residues, "
            f"so they differ from position {min(length, len(residues)) + 1} at the latest"
        )
    if profile.consensus is not None and length >= 20:
        codes = encode(residues)
        if np.mean((codes == encode(profile.consensus)) | (codes == OTHER)) < 0.2:
            return "its consensus is as unlike the sequence as an unrelated protein's"
    return None
