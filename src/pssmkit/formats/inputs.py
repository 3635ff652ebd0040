"""INPUT -> profiles."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pssmkit.core.errors import InputError, count_of, some
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.core.shards import RECORD_SUFFIX
from pssmkit.formats import alignments, mmseqs_pssm, psiblast_ascii, store
from pssmkit.formats.containers import files_of, member_names, opened
from pssmkit.formats.document import Document, PathLike, reading
from pssmkit.formats.layout import Layout, has_profile_extension, is_named_after_database, layout_of
from pssmkit.formats.readers import LengthWatch, NotAProfile, read_profiles_in
from pssmkit.formats.sequences import with_sequences
from pssmkit.formats.soundness import CONSTANT, find_flaw
from pssmkit.formats.spool import Spool
from pssmkit.options import OnError, Tables
from pssmkit.runtime.overwriting import note_input
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log, track

Input = PathLike | Profile | ProfileSet
Inputs = Input | Iterable[Input]
_Part = tuple[str, Sequence[Profile]]
"""A file's name and its profiles."""

_NEVER_PROFILES = {".pkl", ".pdb", ".cif", ".pt", ".h5", ".png"}  # large, and common beside alignments
_CUT = "a PSI-BLAST title but no footer, so it may be cut short. To check the lengths, add --sequences FASTA."
_ALIGNED = (
    "FASTA with gaps, taken as one alignment whose first sequence is the protein. The extension .afa says so. "
    "For a profile of each sequence, remove the gaps and add --db DATABASE."
)


def read_profiles(
    inputs: Inputs,
    sequences: PathLike | Mapping[str, str] | None = None,
    ranges: PathLike | None = None,
    *,
    on_error: OnError = "stop",
) -> ProfileSet:
    """Read profiles or alignments from files, folders, globs, archives and stores.

    Parameters
    ----------
    inputs
        One input or a list. Proteins keep this order; folders and archives are sorted by name.
    sequences
        A FASTA file, a table of sequences, or residues by id. It gives residues to profiles without any,
        checks the others, and sets the order.
    ranges
        A table of protein, start, end and optionally a name: return these parts of the profiles.
    on_error
        "skip" lists the proteins that cannot be read, and goes on without them.
    """
    return ProfileStream(inputs, Problems(on_error)).collect(sequences, ranges)


def refuse_mapping(inputs: object) -> None:
    """Its keys would be taken for paths."""
    if isinstance(inputs, Mapping):
        raise InputError(
            "An input is a path or a Profile, not a mapping. For residues by id, give build_profiles(sequences, db)."
        )


class ProfileStream:
    """The profiles of some inputs, read one file at a time as they are iterated.

    ``built`` has the profiles that stand in for files of sequences, by the name of the file or archive member.
    """

    def __init__(
        self,
        inputs: Inputs | Iterable[Input | Document],
        problems: Problems,
        built: Mapping[str, Sequence[Profile]] | None = None,
    ) -> None:
        refuse_mapping(inputs)
        self.problems = problems
        self.files: list[Path] = []
        """Those that have given profiles so far."""
        self._built = built or {}
        self._given = (
            [inputs] if isinstance(inputs, str | os.PathLike | Profile | ProfileSet) else list(inputs)
        )
        self._items: list[tuple[Path, bool] | Document | Sequence[Profile]] = []
        self._passed_over: list[str] = []
        self._remarks: dict[str, list[str]] = defaultdict(list)
        self._aliases: dict[str, str] = {}
        self._lengths_are_checked = False
        for input in self._given:
            if isinstance(input, Profile | ProfileSet | Document):
                self._items.append([input] if isinstance(input, Profile) else input)
            elif not isinstance(input, str | os.PathLike):
                raise InputError(f"An input is a path or a Profile, not {type(input).__name__}.")
            else:
                files, in_folder = files_of(input)
                self._items += [
                    self._store(file) if not in_folder and _is_store(file) else (file, in_folder)
                    for file in files
                    if not file.name.endswith((RECORD_SUFFIX, ".profiles.summary.tsv"))
                ]
        # A file that is named on its own keeps its own name, unless another has it too.
        paths = [item for item in self._items if isinstance(item, tuple)]
        uses = Counter(path.name for path, _ in paths)
        self._layout = layout_of(
            dict.fromkeys(_full(path) for path, in_folder in paths if in_folder or uses[path.name] > 1)
        )

    def __length_hint__(self) -> int:
        """The number of proteins if each file that has not been searched holds one."""
        searched = sum(len(part) - 1 for part in self._built.values())
        return max(searched + sum(1 if isinstance(i, tuple | Document) else len(i) for i in self._items), 0)

    def __iter__(self) -> Iterator[Profile]:
        return (part[i] for part, positions in self._distinct() for i in positions)

    def collect(
        self,
        sequences: PathLike | Mapping[str, str] | None = None,
        ranges: PathLike | None = None,
        tables: Tables = Tables(),
    ) -> ProfileSet:
        """All the profiles. Those of a store stay on disk."""
        places, ids = [], []
        self._lengths_are_checked = sequences is not None
        with track("Reading profiles", len(self._items)) as advance:
            for part, positions in self._distinct():
                places += [(part, i) for i in positions]
                ids += [_id_at(part, i) for i in positions]
                advance(1)
        profiles = ProfileSet.lazy(ids, lambda row: places[row][0][places[row][1]])
        if sequences is not None:
            profiles = with_sequences(profiles, sequences, self.problems, tables, self._aliases)
        if ranges is not None:
            from pssmkit.formats.tables.ranges import cut_ranges

            profiles = cut_ranges(profiles, ranges, tables=tables, problems=self.problems)
        return profiles

    def _distinct(self) -> Iterator[tuple[Sequence[Profile], list[int]]]:
        """Each file's profiles, with the positions of those whose id is new."""
        first_seen: dict[str, str] = {}
        for item in self._items:
            for name, part in self._parts(item):
                positions = []
                for i in range(len(part)):
                    if (id := _id_at(part, i)) in first_seen:
                        self.problems.report(
                            f"The id {id!r} is in {first_seen[id]} and again in {name}. Rename or remove one."
                        )
                    else:
                        first_seen[id] = name
                        positions.append(i)
                yield part, positions
        if not first_seen and not any(isinstance(item, ProfileSet) for item in self._items):
            where = some([i.name if isinstance(i, Document) else str(i) for i in self._given])
            if self.problems.messages:
                raise InputError(f"{where}: every protein was skipped, so no profile is left.")
            likeliest = sorted(self._passed_over, key=lambda message: "--db" not in message)
            raise InputError(
                likeliest[0] if likeliest else f"{where or 'the input'}: no profile found there."
            )
        if self._passed_over:
            names = [message.partition(": ")[0] for message in self._passed_over]
            hint = ". Sequences are searched only with --db." * any("--db" in m for m in self._passed_over)
            log.warning(
                f"Passed over {count_of(len(names), 'file')} with no profile inside: {some(names)}{hint}"
            )
        for remark, names in self._remarks.items():
            log.warning(f"{some(names)}: {remark}")

    def _parts(self, item: tuple[Path, bool] | Document | Sequence[Profile]) -> list[_Part]:
        if isinstance(item, Document):
            failures: list[str] = []
            parts = self._profiles_in(item, False, failures)
            for failure in failures:
                self.problems.report(failure)
            return parts
        if not isinstance(item, tuple):
            return [("a store or list", item)]
        path, in_folder = item
        if self._layout.unused and _full(path) in self._layout.unused:
            note_input(path)
            return []
        if in_folder and path.suffix == ".profiles" and _is_store(path):
            return [(str(path), self._store(path))]
        if in_folder and path.suffix.lower() in _NEVER_PROFILES and not has_profile_extension(path.name):
            self._passed_over.append(f"{path}: it is not a profile.")
            return []
        problems_before = len(self.problems.messages)
        parts = self._read(path, in_folder)
        if parts or len(self.problems.messages) > problems_before:
            note_input(path)
            self.files.append(path)
        return parts if path.suffix.lower() == ".npz" else sorted(parts, key=lambda part: part[0])

    def _read(self, path: Path, in_folder: bool) -> list[_Part]:
        parts: list[_Part] = []
        failures: list[str] = []
        layout, single = self._layout, True
        try:
            with opened(
                path, LengthWatch, failures if self.problems.on_error != "stop" else None
            ) as contents:
                if isinstance(contents, Document):
                    parts = self._profiles_in(contents, in_folder, failures)
                    self._aliases |= mmseqs_pssm.names_beside(path, parts[0][1]) if parts else {}
                else:
                    single = False
                    parts, layout = self._members(path, contents, failures)
        except InputError as error:
            if not path.exists():
                raise
            failures.append(str(error))
        for failure in failures:
            self.problems.report(failure)
        if not layout.ids or (single and str(path) in self._built):
            return parts
        return [(name, self._named(part, layout, _full(path) if single else name)) for name, part in parts]

    def _members(
        self, path: Path, members: Iterator[Document], failures: list[str]
    ) -> tuple[list[_Part], Layout]:
        # Listing a compressed tar means reading it twice, so that waits for a sign that it is needed.
        layout, seen, parts = None, set(), []
        spool = Spool()
        for document in members:
            base = document.name.rpartition("/")[2]
            if layout is None and not document.key and (base in seen or is_named_after_database(base)):
                layout = layout_of(member_names(path))
            seen.add(base)
            if layout is None or document.name not in layout.unused:
                parts += [
                    (name, spool.keep(part)) for name, part in self._profiles_in(document, True, failures)
                ]
            if failures and self.problems.on_error == "stop":
                break
        return parts, layout or Layout()

    def _profiles_in(self, document: Document, among_others: bool, failures: list[str]) -> list[_Part]:
        if document.name in self._built:
            return [(document.name, self._built[document.name])]
        try:
            profiles = read_profiles_in(document)
        except InputError as error:
            # A file was meant to be a profile if it is empty or has a profile's extension.
            stray = among_others and document.data.strip() and not has_profile_extension(document.name)
            (self._passed_over if stray and isinstance(error, NotAProfile) else failures).append(str(error))
            return []
        sound = []
        for profile in profiles:
            # Without the title, rows in PSI-BLAST's layout may be any script's.
            doubt = profile.origin.format == "psiblast_ascii" and psiblast_ascii.TITLE not in document.head
            if (flaw := find_flaw(profile, doubt=doubt)) is CONSTANT:
                self._remarks[CONSTANT.message].append(profile.id)
            elif flaw:
                failures.append(f"{document.name}: {flaw.message}")
                continue
            sound.append(profile)
        if not self._lengths_are_checked and psiblast_ascii.lacks_footer(document, len(profiles)):
            self._remarks[_CUT].append(document.name)
        if (
            sound
            and sound[0].origin.format in ("a3m", "aligned_fasta")
            and alignments.is_undeclared(document)
        ):
            self._remarks[_ALIGNED].append(document.name)
        return [(document.name, sound)]

    def _named(self, part: Sequence[Profile], layout: Layout, name: str) -> Sequence[Profile]:
        if name not in layout.ids or name in self._built or len(part) != 1:
            return part
        origin = part[0].origin
        if database := layout.databases.get(name):
            origin = replace(origin, database=database)
            self._remarks[f"named after its folder, and made from its alignment to {database} alone."].append(
                layout.ids[name]
            )
        return [part[0].replace(id=layout.ids[name], origin=origin)]

    def _store(self, path: Path) -> Sequence[Profile]:
        note_input(path)
        self.files.append(path)
        try:
            return store.open_store(path)
        except InputError as error:
            self.problems.report(str(error))
            return []


def _id_at(part: Sequence[Profile], position: int) -> str:
    return part.ids[position] if isinstance(part, ProfileSet) else part[position].id


def _full(path: Path) -> str:
    """With the names of the folders above it, links unresolved."""
    return os.path.abspath(path)  # noqa: PTH100


def _is_store(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with reading(path), path.open("rb") as file:
        return store.recognises(file.read(16))
