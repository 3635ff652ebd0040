"""How proteins become rows of numbers, recorded so that a model can repeat it or refuse."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from pssmkit.core.alphabet import AMINO_ACIDS
from pssmkit.core.errors import InputError, some
from pssmkit.core.features import Features
from pssmkit.core.origins import DECISIVE, describe_origin, mixture, traits
from pssmkit.core.profile import Origin, Profile
from pssmkit.descriptors.catalog import resolve
from pssmkit.formats.soundness import (
    CONSTANT,
    LIKE_A_PROFILE,
    find_flaw,
    is_constant,
    is_plain,
    likeness,
    unit,
)
from pssmkit.learn.model_file import stored
from pssmkit.runtime.progress import log

_UNIT_TOLERANCE = 1.45  # real profiles of one source differ by up to 1.3; doubling or halving must show
_SAMPLE = 1000


def check_training_origins(profiles: Iterable[Profile], force: bool = False) -> None:
    """Refuse profiles of mixed engines, databases or formats: a model could learn those in place of biology."""
    origins: dict[Origin, str] = {}
    all_constant = True
    for profile in profiles:
        origins.setdefault(profile.origin, profile.id)
        all_constant = all_constant and is_constant(profile)
    if origins and all_constant:
        _object(f"Every profile is constant: {CONSTANT.message}", "Give real profiles", force)
    if mixed := mixture(origins, (*DECISIVE, "format")):
        _object(mixed, "Make them all in one way", force)


def _object(problem: str, remedy: str, force: bool) -> None:
    if not force:
        raise InputError(f"{problem} {remedy}, or add --force to go on regardless.", "force")
    log.warning(problem)


def _kind(profile: Profile) -> str | None:
    """A flaw's kind; "real" or "noise", by whether similar amino acids score alike; or None if unclear."""
    if flaw := find_flaw(profile):
        return flaw.kind
    if (alike := likeness(profile.compact_scores)) >= LIKE_A_PROFILE:
        return "real"
    varied = len(profile) >= 30 and len(np.unique(profile.compact_scores.argmax(axis=1))) >= 8
    return "noise" if alike < 0.4 and varied else None


@stored("recipe")
@dataclass(frozen=True, kw_only=True)
class Recipe:
    descriptors: list[str]
    """Specs with every parameter spelled out, so that a later change of defaults changes nothing."""
    revisions: list[int]
    table_columns: list[str] = field(default_factory=list)
    """The columns of the user's own per-protein table."""
    origins: list[dict[str, Any]] = field(default_factory=list)
    """Each way in which training profiles were built, as the fields of an Origin."""
    database_path: str | None = None
    """Where the database was, if training searched one."""
    matrix_kinds: list[str] = field(default_factory=list)
    """What the training matrices were like; see ``_kind``. Empty in the models of the first release."""
    units: list[float] = field(default_factory=list)
    """The least and the greatest scale among them, in score units per half-bit."""
    window: int | None = None
    """For sites: the residues around each one that per-protein descriptors describe."""
    of_the_sequence: list[str] = field(default_factory=list)
    """The sources of columns that need no profile, such as composition."""
    embedding: dict[str, Any] | None = None
    """The fields of its LanguageModel: name, revision, pooling and so on."""

    @classmethod
    def record(cls, specs: Sequence[str], profiles: Iterable[Profile], table: Features | None) -> "Recipe":
        descriptors = resolve(list(specs)) if specs else []
        origins: dict[Origin, None] = {}
        kinds, units = set[str | None](), list[float]()
        for count, profile in enumerate(profiles):
            origins[profile.origin] = None
            if count < _SAMPLE or count % 20 == 0 or is_constant(profile):
                kinds.add(kind := _kind(profile))
                units += [unit(profile)] if kind == "real" else []
        return cls(
            descriptors=[descriptor.full_spec for descriptor in descriptors],
            revisions=[descriptor.revision for descriptor in descriptors],
            table_columns=list(table.columns) if table is not None else [],
            origins=[asdict(origin) for origin in origins],
            matrix_kinds=sorted(filter(None, kinds)),
            units=[round(min(units), 2), round(max(units), 2)] if units else [],
        )

    def check(self, profiles: Iterable[Profile], force: bool = False) -> None:
        """Refuse to go on if the numbers for these profiles would not mean what they meant in training."""
        for spec, revision in zip(self.descriptors, self.revisions, strict=True):
            if (now := resolve([spec])[0]).revision != revision:
                raise InputError(
                    f"The model uses revision {revision} of {now.name}, but this pssmkit computes "
                    f"revision {now.revision}. Train the model again."
                )
        origins: dict[Origin, str] = {}
        odd: dict[str, list[str]] = {}
        for profile in profiles:
            origins.setdefault(profile.origin, profile.id)
            if problem := self._oddity(profile):
                odd.setdefault(problem, []).append(profile.id)
        for origin, id in origins.items():
            self.check_origin(origin, f"The profile of {id} was", force)
        for problem, ids in odd.items():
            _object(f"{some(ids)}: {problem}", "Make these profiles as the model's were made", force)

    def _oddity(self, profile: Profile) -> str | None:
        """How the matrix's numbers show it to be unlike those of training."""
        if not is_plain(profile) and not is_constant(profile) and "real" in (self.matrix_kinds or ["real"]):
            return None
        if flaw := find_flaw(profile):
            return None if flaw.kind in self.matrix_kinds else flaw.message
        kind = _kind(profile)
        if kind == "noise" and set(self.matrix_kinds) - {"constant"} == {"real"}:
            return (
                f"similar amino acids do not score alike, so its columns are not in the order {AMINO_ACIDS}."
            )
        if kind != "real":
            return None
        if self.units:
            low, high = self.units[0] / _UNIT_TOLERANCE, self.units[-1] * _UNIT_TOLERANCE
            if len(profile) >= 30 and not low <= unit(profile) <= high:
                return "its scores are on another scale than the training profiles': one side was rescaled."
        elif flaws := sorted({"rescaled", "reordered"}.intersection(self.matrix_kinds)):
            return f"it is an ordinary profile, but the model was trained on {flaws[0]} matrices."
        return None

    def check_origin(self, origin: Origin, subject: str, force: bool = False) -> None:
        """Each trait is compared with the training profiles that record it."""
        ours, trained = traits(asdict(origin)), [traits(each) for each in self.origins]
        unknown = []
        for word, value in ours.items():
            known = [each[word] for each in trained if each[word] is not None]
            if word == "format" or not known or value in known:
                continue
            if value is None:
                unknown += [word] * (word in DECISIVE and len(known) == len(trained))
                continue
            other = next(each for each in self.origins if traits(each)[word] is not None)
            problem = (
                f"{subject} built with another {word} ({describe_origin(asdict(origin))}) than the model's "
                f"training profiles ({describe_origin(other)}), so the scores may mislead."
            )
            _object(problem, "Build them as the model's were", force or word not in DECISIVE)
            return
        versions = {each.get("engine_version") for each in self.origins} - {None}
        if origin.engine_version and versions and origin.engine_version not in versions:
            log.warning(
                f"{subject} built by {origin.engine} ({origin.engine_version}), and the model's training profiles by "
                f"another version of it ({min(map(str, versions))}). Scores may shift a little; train again to match."
            )
        if unknown:
            log.warning(
                f"{subject} read from a source that does not record its {' or '.join(unknown)}. Take care to "
                f"match the model's training profiles ({describe_origin(self.origins[0])})."
            )
