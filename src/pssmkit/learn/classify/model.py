"""A trained classifier of proteins or residues."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from threadpoolctl import threadpool_limits

from pssmkit.core.errors import InputError, UsageError, some
from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.formats.tables import read_sites
from pssmkit.learn.classify.columns import Columns, incomplete, plain_descriptors, row_values, usable
from pssmkit.learn.classify.families import find_families
from pssmkit.learn.classify.hits import Survey
from pssmkit.learn.classify.options import Design, Split, check_request
from pssmkit.learn.classify.rows import Examples, Rows, located
from pssmkit.learn.classify.study import Study, check_class_sizes
from pssmkit.learn.estimators.blend import Predictor, fit_predictor
from pssmkit.learn.identity import find_copies, fingerprints, first_copies
from pssmkit.learn.inputs import as_profiles, as_table
from pssmkit.learn.jobs import on_one_thread
from pssmkit.learn.model_file import ensure, stored
from pssmkit.learn.options import ClassifierName
from pssmkit.learn.recipe import Recipe
from pssmkit.learn.results import prediction_columns
from pssmkit.options import Compute, OnError
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log, track

if TYPE_CHECKING:
    import pandas as pd

_PROTEINS_AT_ONCE = 2000
_RESIDUES_AT_ONCE = 50_000
_MOST_SITE_LETTERS = 4


@stored("classify.model")
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClassModel:
    """Made by ``train`` or ``load_model``."""

    task: ClassVar[str] = "classify"

    recipe: Recipe
    settings: dict[str, Any]
    classes: list[str]
    per_residue: bool
    window: int | None
    site_letters: str
    """If it learnt from sites on a few kinds of residue, such as S, T and Y: those."""
    prints: np.ndarray
    predictor: Predictor

    def __post_init__(self) -> None:
        ensure(len(self.classes) == len(self.predictor.emphasis) and self.prints.shape[1:] == (2,), "classes")
        votes = self.predictor.votes
        ensure(votes is None or votes.references.per_residue == self.per_residue, "references")

    def __repr__(self) -> str:
        unit = "residues" if self.per_residue else "proteins"
        return f"<ClassModel for {unit}: {some(self.classes)}; trained on {len(self.prints):,} proteins>"

    def predict(
        self,
        profiles: Any,
        *,
        sites: Any = None,
        table: Any = None,
        force: bool = False,
        on_error: OnError = "stop",
        compute: Compute = Compute(),
    ) -> "pd.DataFrame":
        """Classify proteins, or their residues, in input order.

        ``score`` is the probability of the positive class or, with more than two, of the predicted one.
        ``known`` says whether the protein was in training. ``sites`` is a table, or a list of sites by id.
        ``force`` accepts profiles from another engine or database than those of training.
        """
        import pandas as pd

        batches = self.batches(as_profiles(profiles), sites, table, force, Problems(on_error), compute)
        return pd.DataFrame(Features.concatenate(batches).keys)

    def batches(
        self, profiles: ProfileSet, sites: Any, table: Any, force: bool, problems: Problems, compute: Compute
    ) -> Iterator[Features]:
        """The table of predictions, a bounded number of rows at a time."""
        self.recipe.check(profiles, force)
        own = as_table(table, profiles)
        rows = self._rows(usable(profiles, self.recipe, problems), sites, problems)
        if not len(rows):
            raise InputError(
                "There is nothing to classify: no protein is usable, or none has a fitting site."
            )
        votes, lacking = self.predictor.votes, []
        step = _RESIDUES_AT_ONCE if self.per_residue and self.window is None else _PROTEINS_AT_ONCE
        with track("Predicting", len(rows)) as advance:
            for start in range(0, len(rows), step):
                part = rows.take(slice(start, start + step))
                values = row_values(self.recipe, part, self.window, own, compute)
                links = votes and votes.references.search(part, compute)
                with threadpool_limits(1):
                    probabilities = self.predictor.probabilities(values, links)
                lacking += incomplete(part, values)
                yield Features(self._columns(part, probabilities), [], np.empty((len(part), 0)))
                advance(len(part))
        _warn_of_gaps(lacking)

    def _columns(self, rows: Rows, probabilities: np.ndarray) -> dict[str, list[Any]]:
        columns = prediction_columns(self.classes, probabilities, self.predictor.choose(probabilities))
        if all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", name) for name in self.classes):
            columns["predicted"] = list(map(int, columns["predicted"]))
        known = find_copies(fingerprints(rows.proteins), self.prints) >= 0
        columns["known"] = np.where(known, "yes", "no")[rows.protein]
        return rows.keys() | {name: np.asarray(cells).tolist() for name, cells in columns.items()}

    def _rows(self, profiles: ProfileSet, sites: Any, problems: Problems) -> Rows:
        if not self.per_residue:
            if sites is not None:
                raise UsageError("This model classifies whole proteins. Leave out --sites.")
            return Rows(profiles, np.arange(len(profiles)))
        if sites is not None:
            listed = read_sites(sites, profiles, problems=problems)
            lines, protein = located(profiles, listed.proteins, listed.name, problems)
            rows = Rows.among(profiles, protein, np.array(listed.positions, np.intp)[lines] - 1)
        else:
            rows = Rows.every_residue(profiles)
        if not self.site_letters or not len(rows):
            return rows
        letters, learnt = rows.letters(), f"The model learnt from {', '.join(self.site_letters)} only"
        fitting = np.isin(letters, np.frombuffer(self.site_letters.encode(), "S1"))
        if sites is not None:
            if others := np.count_nonzero(~fitting & (letters != b"?")):
                log.warning(
                    f"{learnt}, so its scores mean little for the {others:,} sites on other residues."
                )
            return rows
        if (letters == b"?").any():
            raise InputError(
                f"{learnt}. Give the residues with --sequences FASTA, or list the sites with --sites."
            )
        log.info(f"{learnt}, so only those residues are scored. --sites picks others.")
        return rows.take(fitting)


def train(
    profiles: Any,
    labels: Any,
    *,
    split: Split = "cluster",
    classifier: ClassifierName | None = None,
    table: Any = None,
    on_error: OnError = "stop",
    compute: Compute = Compute(),
    **design: Any,
) -> ClassModel:
    """Fit a classifier to all the labelled rows.

    Parameters
    ----------
    profiles, labels, classifier, table, on_error, compute, **design
        As for ``evaluate``.
    split
        The new proteins to tune and calibrate for: those from new families (``cluster``) or more like these
        (``random``). ``given`` is as ``random``, but leaves out the rows marked test.
    """
    chosen = Design(**design)
    check_request(split, [classifier] if classifier else [])
    profiles = as_profiles(profiles)
    examples = Examples.read(profiles, labels, chosen.positive, Problems(on_error))
    if split == "given":
        examples = examples.without_test()
    elif examples.splits is not None and "test" in examples.splits:
        log.warning(
            f"The rows of {examples.name} marked test are trained on too. --split given leaves them out."
        )
    check_class_sizes(examples, 2, "training. Add examples, or merge classes")
    rows, everything = examples.rows, np.arange(len(examples.rows))
    own = as_table(table, profiles)
    plain = plain_descriptors(rows, chosen.window, classifier)
    columns = Columns.build(examples, chosen.descriptors, chosen.window, own, compute, plain)
    _warn_of_gaps(incomplete(rows, columns.values))
    prints = fingerprints(rows.proteins)
    copy = first_copies(prints)
    survey = cache(partial(Survey.make, rows, chosen.seed, compute))
    group = _families(examples, copy, survey(), compute) if split == "cluster" else copy
    study = Study(examples, columns, group, chosen.seed)
    if classifier is None and chosen.descriptors is None:
        # New proteins will have close relatives here too, so the worth of their votes must be learnt.
        study = study.with_relatives(survey(), copy)
    with track("Training"):
        fit = partial(fit_predictor, classifier=classifier, compute=compute)
        fitted = on_one_thread(fit, study.training(everything))
    letters = b"".join(np.unique(rows.letters())).decode() if rows.position is not None else ""
    return ClassModel(
        recipe=columns.recipe,
        settings={
            "classifier": classifier,
            "split": split,
            "seed": chosen.seed,
            "shares": None
            if fitted.shares is None
            else dict(zip(columns.names, fitted.shares.tolist(), strict=True)),
            **fitted.tuned,
        },
        classes=examples.classes,
        per_residue=rows.position is not None,
        window=chosen.window,
        site_letters=letters if len(letters) <= _MOST_SITE_LETTERS and "?" not in letters else "",
        prints=prints,
        predictor=fitted.predictor,
    )


def _families(examples: Examples, copy: np.ndarray, survey: Survey, compute: Compute) -> np.ndarray:
    """Each protein's cluster. A class that is one family cannot be held out whole, so its members stand alone."""
    protein = examples.rows.protein
    group = find_families(examples.rows, survey, compute).clusters(5)[copy]
    family = group[protein]
    for k in range(len(examples.classes)):
        if len(own := np.unique(family[examples.labels == k])) == 1:
            group = np.where(group == own[0], len(copy) + copy, group)
    return group


def _warn_of_gaps(ids: list[str]) -> None:
    if ids := list(dict.fromkeys(ids)):
        log.warning(
            "These proteins, or windows at their ends, are too short for a descriptor or have gaps in your table, "
            f"and take the training mean for what they lack: {some(ids, 10)}."
        )
