"""Where the columns come from. Each source is one class, and a Recipe says which ones a model has."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from pssmkit.core.alphabet import encode
from pssmkit.core.errors import InputError, UsageError, some
from pssmkit.core.features import Features
from pssmkit.core.ids import IdIndex
from pssmkit.core.profile_set import ProfileSet
from pssmkit.descriptors.base import Descriptor
from pssmkit.descriptors.catalog import resolve
from pssmkit.descriptors.mutations import CHEMISTRY
from pssmkit.embedding import LanguageModel, embed_proteins, embed_residues, score_residues
from pssmkit.extraction.batches import run_batches
from pssmkit.extraction.embedded import likelihoods
from pssmkit.extraction.plan import Plan, Task
from pssmkit.extraction.undescribed import blosum_profile
from pssmkit.learn.estimators.hits import Hits
from pssmkit.learn.estimators.kernels import NEW_RESIDUE, POSITION
from pssmkit.learn.estimators.matrix import Block, FeatureMatrix, consecutive
from pssmkit.learn.estimators.pairs.rules import pair_descriptors
from pssmkit.learn.recipe import Recipe
from pssmkit.learn.samples import Pairs, Samples, Sites, Variants
from pssmkit.options import Compute
from pssmkit.runtime.problems import Problems

_SITES_PER_TASK = 2000
_LARGEST = float(np.finfo(np.float32).max)


class FeatureSource:
    name: ClassVar[str]
    gap: ClassVar[str] = "missing_values"
    """The flag of a row that lacks some of these values."""

    def widths(self) -> dict[str, int]:
        """Its blocks of columns, by name."""
        raise NotImplementedError

    def fill(self, values: np.ndarray, samples: Samples, compute: Compute) -> None:
        """Write one line per row, with NaN for what is missing."""
        raise NotImplementedError


@dataclass(frozen=True)
class Descriptors(FeatureSource):
    name = "profiles"
    gap = "too_short"

    descriptors: Sequence[Descriptor]
    window: int | None = None

    def widths(self) -> dict[str, int]:
        return {descriptor.spec: descriptor.width for descriptor in self.descriptors}

    def fill(self, values: np.ndarray, samples: Samples, compute: Compute) -> None:
        blocks = consecutive([descriptor.width for descriptor in self.descriptors])
        for per_protein in (True, False):
            if chosen := [
                k for k, each in enumerate(self.descriptors) if (each.kind == "protein") == per_protein
            ]:
                plan = Plan([self.descriptors[k] for k in chosen], self.window if per_protein else None)
                _extract(values, [blocks[k] for k in chosen], plan, samples, compute)


@dataclass(frozen=True)
class OwnTable(FeatureSource):
    name = "table"

    columns: list[str]
    table: Features

    def widths(self) -> dict[str, int]:
        return {"your table": len(self.columns)}

    def fill(self, values: np.ndarray, samples: Samples, compute: Compute) -> None:
        position = {name: k for k, name in enumerate(self.table.columns)}
        if missing := [name for name in self.columns if name not in position]:
            raise InputError(
                f"Your table lacks columns that the model was trained on: {some(missing)}.", "table"
            )
        columns = np.array([position[name] for name in self.columns])
        if "position" not in self.table.keys:
            lines = IdIndex(self.table.ids).locate(samples.proteins.ids, lacking="row in your table")
            values[:] = self.table.values[np.ix_(lines, columns)].clip(-_LARGEST, _LARGEST)[samples.protein]
            return
        arrays = (self.table.values[lines][:, columns] for lines in self._residue_lines(samples))
        _fill_from_residues(values, samples, (array.clip(-_LARGEST, _LARGEST) for array in arrays))

    def _residue_lines(self, samples: Samples) -> Iterator[slice]:
        starts = np.flatnonzero(np.array(self.table.keys["position"]) == 1)
        sizes = np.diff(starts, append=len(self.table))
        found = IdIndex([self.table.ids[k] for k in starts]).locate(
            samples.proteins.ids, lacking="array in your table"
        )
        for id, length, at in zip(samples.proteins.ids, samples.lengths, found, strict=True):
            if sizes[at] != length:
                raise InputError(
                    f"Your table has {sizes[at]:,} rows for {id}, which has {length:,} residues. Give one row per "
                    "residue, without a language model's start and end tokens.",
                    "table",
                )
            yield slice(starts[at], starts[at] + length)


@dataclass(frozen=True)
class Embedding(FeatureSource):
    """Means over a protein; a site's vector less that mean; and for a variant also how likely the model finds it."""

    name = "embedding"

    model: LanguageModel
    unit: str

    def widths(self) -> dict[str, int]:
        widths = {"embedding, last layer": self.model.width}
        if self.unit == "variant":
            widths["embedding, likelihood"] = 4
        elif self.unit != "residue":
            widths[f"embedding, layer {self.model.middle_layer}"] = self.model.width
        return widths

    def fill(self, values: np.ndarray, samples: Samples, compute: Compute) -> None:
        proteins, width = samples.proteins, self.model.width
        if not isinstance(samples, Sites):
            values[:] = embed_proteins(self.model, proteins, compute)[samples.protein]
            return
        # What a whole protein shares would let a model of its sites remember the protein.
        arrays = (
            each - each.mean(axis=0, dtype=np.float32)
            for each in embed_residues(self.model, proteins, compute)
        )
        _fill_from_residues(values[:, :width], samples, arrays)
        if isinstance(samples, Variants):
            logs = np.empty((len(samples), 20))
            _fill_from_residues(logs, samples, score_residues(self.model, proteins, compute))
            values[:, width:] = likelihoods(
                logs, samples.mutant, encode(samples.letters().tobytes().decode())
            )


def _fill_from_residues(values: np.ndarray, samples: Samples, arrays: Iterable[np.ndarray]) -> None:
    """From one array per protein: each site's line, or the mean over a protein."""
    for rows, array in zip(_rows_by_protein(samples), arrays, strict=True):
        values[rows] = array[samples.position[rows]] if isinstance(samples, Sites) else array.mean(axis=0)


def _rows_by_protein(samples: Samples) -> list[np.ndarray]:
    order = np.argsort(samples.protein, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(samples.protein[order])) + 1)


class Composition(FeatureSource):
    """Amino-acid shares, length, charge and the like. Profiles blur these, and some traits follow them."""

    name = "sequence"
    gap = "no_sequence"

    def widths(self) -> dict[str, int]:
        return {"composition": 20, "length, charge and hydropathy": 8}

    def fill(self, values: np.ndarray, samples: Samples, compute: Compute) -> None:
        counts = np.full((len(samples.proteins), 20), np.nan)
        for line, profile in zip(counts, samples.proteins, strict=True):
            if profile.sequence:
                line[:] = np.bincount(encode(profile.sequence), minlength=21)[:20]
        lengths, charge = samples.lengths, counts @ CHEMISTRY["charge"]
        traits = [np.log(lengths), charge / lengths, np.abs(charge) / lengths, charge / np.sqrt(lengths)]
        traits += [
            counts @ CHEMISTRY[name] / lengths for name in ("hydropathy", "volume", "charged", "aromatic")
        ]
        values[:] = np.column_stack([counts / lengths[:, None], *traits])[samples.protein]


class SequenceSummary(FeatureSource):
    """profile_summary without the search: a targeting peptide, say, is the protein's own and not its family's."""

    name = "sequence"
    gap = "no_sequence"

    @cached_property
    def _summary(self) -> Descriptors:
        return Descriptors(resolve("profile_summary"))

    def widths(self) -> dict[str, int]:
        return {"summary of the sequence": sum(self._summary.widths().values())}

    def fill(self, values: np.ndarray, samples: Samples, compute: Compute) -> None:
        bare = (blosum_profile(each.id, each.sequence or "X") for each in samples.proteins)
        self._summary.fill(values, Samples(ProfileSet(bare), samples.protein), compute)
        values[samples.fingerprints[samples.protein, 1] == 0] = np.nan


class Substitution(FeatureSource):
    """Where a variant is, so that it can learn from those around it, and what the new residue is like."""

    name = "sequence"
    gap = "no_sequence"

    def widths(self) -> dict[str, int]:
        return {POSITION: 2, NEW_RESIDUE: len(CHEMISTRY)}

    def fill(self, values: np.ndarray, samples: Samples, compute: Compute) -> None:
        assert isinstance(samples, Variants)
        protein = samples.fingerprints[samples.protein, 1] % (1 << 24)  # float32 holds that exactly
        values[:] = np.column_stack(
            [protein, samples.position, *(each[samples.mutant] for each in CHEMISTRY.values())]
        )


_OF_THE_SEQUENCE: dict[str, FeatureSource] = {
    "composition": Composition(),
    "summary": SequenceSummary(),
    "substitution": Substitution(),
}
GAP_FLAGS = {source.name: source.gap for source in FeatureSource.__subclasses__()}


def sources_of(recipe: Recipe, table: Features | None, unit: str) -> list[FeatureSource]:
    """In the order of their columns, which stored models rely on."""
    if (table is None) == bool(recipe.table_columns):
        raise UsageError(
            f"The model was trained with your own table ({some(recipe.table_columns, 3)}). "
            "Give the same columns for these proteins with --table."
            if recipe.table_columns
            else "The model was trained without a table of your own. Leave out --table.",
            "table",
        )
    descriptors = [each for each in descriptors_of(recipe) if each.kind != "pair"]
    sources: list[FeatureSource] = [Descriptors(descriptors, recipe.window)]
    if table is not None:
        sources.append(OwnTable(recipe.table_columns, table))
    sources += [_OF_THE_SEQUENCE[name] for name in recipe.of_the_sequence]
    return sources + ([Embedding(LanguageModel(**recipe.embedding), unit)] if recipe.embedding else [])


def descriptors_of(recipe: Recipe) -> list[Descriptor]:
    return resolve(recipe.descriptors) if recipe.descriptors else []


def feature_matrix(
    recipe: Recipe, samples: Samples, table: Features | None, compute: Compute, *, votes: bool = False
) -> FeatureMatrix:
    """The only way from rows to numbers, for training and for prediction."""
    paired = isinstance(samples, Pairs)
    described = Samples.every(samples.proteins) if paired else samples
    sources = sources_of(recipe, table, samples.unit)
    named = [(name, source.name, width) for source in sources for name, width in source.widths().items()]
    # What pair descriptors are made from comes last, in no block: it is combined, and never weighed.
    sources += [Descriptors(each.parts()) for each in pair_descriptors(recipe.descriptors)]
    spans = consecutive([sum(source.widths().values()) for source in sources])
    values = np.empty((len(described), spans[-1].stop), np.float64 if paired else np.float32)
    for source, span in zip(sources, spans, strict=True):
        source.fill(values[:, span], described, compute)
    if len(blank := np.flatnonzero(np.isnan(np.fmax.reduce(values, axis=1)))):
        cause = "are too short for every descriptor" if recipe.descriptors else "have no number in your table"
        raise InputError(
            f"These proteins {cause}: {some(described.take(blank).proteins.ids, 10)}. "
            "Remove them, or add the descriptor aac_pssm."
        )
    columns = consecutive([width for *_, width in named])
    return FeatureMatrix(
        unit="protein" if recipe.window else samples.unit,  # a window is described, and learnt, as a peptide
        values=values,
        blocks=[Block(name, source, span) for (name, source, _), span in zip(named, columns, strict=True)],
        protein=samples.protein,
        fingerprints=samples.fingerprints,
        hits=Hits(samples) if votes else None,
    )


class _Tolerated(Problems):
    """A short protein is no problem: the learners take its missing values."""

    def report(self, message: str, *, nan_possible: bool = False) -> None:
        pass


def _extract(values: np.ndarray, blocks: list[slice], plan: Plan, samples: Samples, compute: Compute) -> None:
    """Each protein is described once, wherever its rows stand."""
    order = np.concatenate(parts := _rows_by_protein(samples))
    if isinstance(samples, Sites) and (plan.leader or plan.window):
        parts = [
            part[i : i + _SITES_PER_TASK] for part in parts for i in range(0, len(part), _SITES_PER_TASK)
        ]
        sites = samples.sites
        tasks = [Task(samples.proteins[samples.protein[part[0]]], sites[part]) for part in parts]
        line = np.arange(len(samples))
    else:
        tasks = [Task(samples.proteins[samples.protein[part[0]]]) for part in parts]
        line = np.arange(len(parts)).repeat(list(map(len, parts)))
    extracted, done = consecutive([descriptor.width for descriptor in plan.descriptors]), 0
    for batch in run_batches(plan, tasks, len(tasks), _Tolerated("nan"), compute):
        served = slice(*np.searchsorted(line, [done, done + len(batch)]))
        for block, part in zip(blocks, extracted, strict=True):
            values[order[served], block] = batch.values[line[served] - done, part]
        done += len(batch)
    if done <= line[-1]:
        raise UsageError("These descriptors have too many values for each residue. Use smaller windows.")
