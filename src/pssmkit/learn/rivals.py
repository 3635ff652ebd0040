"""What a model is measured against, and the answer to "did the profiles help?"."""

from dataclasses import replace

import numpy as np

from pssmkit.core.alphabet import AMINO_ACIDS, encode
from pssmkit.core.errors import count_of
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.extraction.undescribed import blosum_profile
from pssmkit.learn.cross_validation import Candidate
from pssmkit.learn.dataset import Dataset
from pssmkit.learn.design import Design, estimator_for
from pssmkit.learn.estimators.base import Estimator
from pssmkit.learn.estimators.baselines import Constant, LabelCounting
from pssmkit.learn.estimators.matrix import Block, FeatureMatrix
from pssmkit.learn.estimators.pairs.rules import pair_descriptors
from pssmkit.learn.features import feature_matrix
from pssmkit.learn.flags import lacks_hits
from pssmkit.learn.metrics import MEASURES
from pssmkit.learn.results import Result, standard_error
from pssmkit.learn.samples import Samples
from pssmkit.options.labelled import Labelled
from pssmkit.options.ppi import Paired

SEQUENCE_ALONE, PROFILES_ALONE = "sequence_alone", "profiles_alone"


def simple_rules(request: Labelled | Paired, data: Dataset, rows: FeatureMatrix) -> dict[str, Candidate]:
    if isinstance(request, Paired):
        return {"label_counting": Candidate(LabelCounting(request.method), rows)}
    lengths = np.log(data.samples.lengths)[data.samples.protein, None]
    rows = replace(
        rows, unit="protein", values=lengths, blocks=[Block("length", "sequence", slice(0, 1))], hits=None
    )
    rules = {data.target.constant: Candidate(Constant(data.target), rows)}
    if np.ptp(lengths):
        rules["protein_length"] = Candidate(estimator_for(request, data, "logistic"), rows)
    return rules


def without_search(data: Dataset, design: Design) -> FeatureMatrix:
    """The profiles' columns as they would be if no protein had a hit."""
    unsearched = replace(data.samples, proteins=ProfileSet(map(_unsearched, data.samples.proteins)))
    return replace(_of_profiles(unsearched, data, design), fingerprints=design.rows.fingerprints)


def _of_profiles(samples: Samples, data: Dataset, design: Design) -> FeatureMatrix:
    recipe = replace(design.recipe, table_columns=[], embedding=None)
    return feature_matrix(recipe, samples, None, data.compute, votes=design.rows.hits is not None)


def ablations(data: Dataset, design: Design, estimator: Estimator) -> dict[str, Candidate]:
    """The same model on less: without the search, and on each source by itself."""
    if not design.recipe.descriptors:
        return {}
    found, blocks = {SEQUENCE_ALONE: Candidate(estimator, without_search(data, design))}, design.rows.blocks
    if others := dict.fromkeys(
        block.source for block in blocks if block.source not in ("profiles", "sequence")
    ):
        found[PROFILES_ALONE] = Candidate(estimator, _of_profiles(data.samples, data, design))
    for source in () if pair_descriptors(design.recipe.descriptors) else others:
        own = [block for block in blocks if block.source == source]
        found[f"{source}_alone"] = Candidate(estimator, design.rows, own)
    return found


def _unsearched(profile: Profile) -> Profile:
    """A profile without residues stands in with its best-scoring ones."""
    letters = profile.sequence or "".join(AMINO_ACIDS[k] for k in profile.compact_scores.argmax(axis=1))
    shares = None if profile.percentages is None else 100 * np.eye(21, 20, dtype=np.uint8)[encode(letters)]
    return blosum_profile(profile.id, letters).replace(sequence=profile.sequence, percentages=shares)


def did_profiles_help(data: Dataset, design: Design, result: Result) -> str:
    proteins, measure = data.samples.proteins, headline_measure(data)
    hitless = (
        f"{sum(map(lacks_hits, proteins)):,} of {count_of(len(proteins), 'protein')} had no hits, "
        "or only their own copy."
    )
    if not design.recipe.descriptors:
        return "This model uses no profile."
    if SEQUENCE_ALONE not in result.baselines:
        return f"Not measured. {hitless}"
    means = result.baseline_means
    searched, bare = means.get(PROFILES_ALONE, result.mean)[measure], means[SEQUENCE_ALONE][measure]
    jackknifed = [
        result.jackknife(measure, result.baselines.get(name)) for name in (PROFILES_ALONE, SEQUENCE_ALONE)
    ]
    if searched is None or bare is None or (error := standard_error(jackknifed[0] - jackknifed[1])) is None:
        return f"Too few rows were tested to tell. {hitless}"
    answer = "Yes" if searched - bare > 2 * error else "No" if searched <= bare else "Not beyond doubt"
    text = (
        f"{answer}: {MEASURES[measure].title} is {searched:.3f} with them, and {bare:.3f} for the same model on the "
        f"sequence alone. The standard error of that difference is {error:.3f}. {hitless}"
    )
    if not all(profile.sequence for profile in proteins):
        text += " The residues are unknown, so the best-scoring ones stand in, which flatters the sequence."
    return text


def headline_measure(data: Dataset) -> str:
    """What judges models of these rows against each other."""
    usual = {("classify", "residue"): "auprc", ("regress", "variant"): "spearman"}
    return usual.get((data.target.task, data.samples.unit), data.target.headline[0])
