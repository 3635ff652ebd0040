"""Profiles and a table of pairs, checked and turned into numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pssmkit.core.errors import InputError, UsageError
from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.descriptors.base import Descriptor
from pssmkit.descriptors.catalog import resolve
from pssmkit.extraction import extract
from pssmkit.formats.tables import Pairs, read_pairs
from pssmkit.learn.edges import Edges
from pssmkit.learn.estimators.pairs.negatives import Sampler
from pssmkit.learn.estimators.pairs.rules import pair_descriptors
from pssmkit.learn.identity import fingerprints, first_copies
from pssmkit.learn.inputs import as_profiles, as_table
from pssmkit.learn.ppi.options import Method
from pssmkit.learn.recipe import Recipe
from pssmkit.options import Compute
from pssmkit.runtime.progress import log

MIN_PAIRS_OF_A_LABEL = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """A training table. Proteins are numbered in order of appearance, and copies of one share a number."""

    pairs: Pairs
    edges: Edges
    """One for each row of the table."""
    proteins: ProfileSet
    prints: np.ndarray
    copies: list[tuple[str, str]]
    """Pairs of ids that name the same protein."""
    recipe: Recipe
    values: np.ndarray
    widths: list[int]
    sampler: Sampler | None

    @classmethod
    def build(cls, profiles: Any, pairs: Any, method: Method, table: Any, compute: Compute) -> "Dataset":
        specs = checked_specs(method, table is not None)
        profiles = as_profiles(profiles)
        pairs, table = read_pairs(pairs, profiles), as_table(table, profiles)
        labels = np.ones(len(pairs), np.int8) if pairs.labels is None else pairs.labels
        named, ends = named_proteins(profiles, pairs)
        sampling = _needs_negatives(pairs, labels, method)
        prints = fingerprints(named)
        first = first_copies(prints)
        distinct, number = np.unique(first, return_inverse=True)
        edges = Edges(len(distinct), number[ends[0]], number[ends[1]], labels)
        if (edges.keys == edges.keys[0]).all():
            raise InputError(f"{pairs.name}: all its rows are the same pair, which is too few to learn from.")
        proteins = named[distinct]
        recipe = Recipe.record(specs, proteins, table)
        values, widths = protein_values(recipe, proteins, table, compute)
        balanced = method.sampling in (None, "balanced")
        return cls(
            pairs=pairs,
            edges=edges,
            proteins=proteins,
            prints=prints[distinct],
            copies=[(named.ids[first[k]], id) for k, id in enumerate(named.ids) if first[k] != k],
            recipe=recipe,
            values=values,
            widths=widths,
            sampler=Sampler(balanced, method.negative_ratio, np.unique(edges.keys)) if sampling else None,
        )


def checked_specs(method: Method, has_table: bool) -> list[str]:
    """The method's descriptors, or an error if they cannot describe pairs."""
    if not method.descriptors:
        if not has_table:
            raise UsageError("With the descriptor none, give your own numbers for each protein with --table.")
        return []
    descriptors = resolve(method.descriptors)
    for descriptor in descriptors:
        if descriptor.kind not in ("protein", "pair"):
            raise UsageError(f"{descriptor.spec} is a {descriptor.kind} descriptor. Choose per-protein ones.")
        if descriptor.kind == "pair" and method.classifier is None:
            raise UsageError(
                f"{descriptor.spec} describes pairs, so it needs a --classifier, such as boosting."
            )
    return [descriptor.spec for descriptor in descriptors]


def is_symmetric(method: Method) -> bool:
    """Whether (A, B) and (B, A) get the same score."""
    return method.encoding != "concatenate" and not pair_descriptors(method.descriptors or [])


def protein_values(
    recipe: Recipe, profiles: ProfileSet, table: Features | None, compute: Compute
) -> tuple[np.ndarray, list[int]]:
    """Per-protein descriptors, the user's table, then what pair descriptors need; and the widths of the first two."""

    def extracted(descriptors: Sequence[Descriptor]) -> np.ndarray:
        if not descriptors:
            return np.zeros((len(profiles), 0))
        return extract(profiles, descriptors, workers=compute.workers, scheduler=compute.scheduler).values

    own = recipe.table_values(table, profiles.ids)
    single = [
        each for each in (resolve(recipe.descriptors) if recipe.descriptors else ()) if each.kind == "protein"
    ]
    parts = (extracted(each.parts()) for each in pair_descriptors(recipe.descriptors))
    widths = [each.width for each in single] + [own.shape[1]] * (table is not None)
    return np.hstack([extracted(single), own, *parts]), widths


def named_proteins(profiles: ProfileSet, pairs: Pairs) -> tuple[ProfileSet, np.ndarray]:
    """The profiles that the pairs name, in order of appearance, and 2 x pairs positions among them."""
    if not len(pairs):
        raise InputError(f"{pairs.name}: it holds no pair.")
    names = [name for pair in zip(pairs.a, pairs.b, strict=True) for name in pair]
    positions, first, ends = np.unique(
        profiles.id_index.locate(names, pairs.name), return_index=True, return_inverse=True
    )
    order = np.argsort(first)
    return ProfileSet(profiles[positions[order]]), np.argsort(order)[ends].reshape(-1, 2).T


def _needs_negatives(pairs: Pairs, labels: np.ndarray, method: Method) -> bool:
    negatives, positives = np.bincount(labels, minlength=2)
    if negatives and not positives:
        raise InputError(
            f"{pairs.name}: it has one class only: no pair is labelled 1. Add pairs that interact."
        )
    if negatives and method.negative_ratio != 1:
        raise UsageError(f"{pairs.name} has negatives, so none are drawn. Leave out --negative-ratio.")
    if positives < MIN_PAIRS_OF_A_LABEL or 0 < negatives < MIN_PAIRS_OF_A_LABEL:
        raise InputError(
            f"{pairs.name}: {positives:,} positive and {negatives:,} negative pairs are too few to learn from."
        )
    if not negatives and pairs.labels is None:
        log.info(f"{pairs.name}: there are no labels, so all pairs are positives and negatives are drawn.")
    elif not negatives:
        log.warning(f"{pairs.name}: there is one class only, the positives, so negatives are drawn.")
    elif method.sampling and not method.preset:
        log.warning(f"{pairs.name} has negatives, so --sampling is not used.")
    return not negatives
