"""Inputs -> a picture."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pssmkit import plot
from pssmkit.core.errors import InputError, UsageError, some
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.extraction import extract
from pssmkit.formats.document import PathLike
from pssmkit.formats.tables import read_feature_table, read_labels
from pssmkit.loading import load_profiles
from pssmkit.options.profiles import Plot
from pssmkit.plot.style import picture_format
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log

_PROFILE_PLOTS = {
    "overview": plot.overview,
    "heatmap": plot.heat_map,
    "logo": plot.logo,
    "conservation": plot.conservation,
}


def plot_picture(request: Plot, output: PathLike) -> None:
    picture_format(output)
    for_map = bool(request.descriptors or request.labels)
    kind = request.kind or ("pca" if for_map else "overview")
    if kind == "pca":
        figure = _map(request)
    elif for_map:
        raise UsageError("--labels and --descriptor go with --kind pca.", "kind")
    else:
        profiles = load_profiles(request)
        if request.protein is None and len(profiles) > 1:
            log.warning(f"Drawing the first protein of {some(profiles.ids)}. --protein picks another.")
        figure = _PROFILE_PLOTS[kind](
            profiles[request.protein or profiles.ids[0]], request.start, request.end
        )
    plot.save(figure, output)
    log.info(f"Wrote {output}.")


def _map(request: Plot) -> Figure:
    inputs, labels, specs = request.profiles, request.labels, request.descriptors
    if specs:
        profiles = load_profiles(request)
        features = extract(
            profiles, specs, on_error=request.on_error, workers=request.workers, scheduler=request.scheduler
        )
    elif len(inputs) == 1 and Path(inputs[0]).is_file():
        features = read_feature_table(inputs[0], tables=request, residues=False, for_model=False)
        profiles = ProfileSet.lazy(features.ids, _stand_in)
    else:
        raise UsageError("A map takes one feature table as INPUT, or profiles together with --descriptor.")
    if labels is None:
        return plot.pca_map(features)
    table = read_labels(labels, profiles, tables=request, problems=Problems(request.on_error), others=True)
    if table.sites:
        raise InputError(f"{labels}: a map takes one class per protein.")
    return plot.pca_map(features, table.by_id(profiles.id_index, table.labels))


def _stand_in(position: int) -> Profile:
    """A feature table has ids, by which the labels' columns are told apart, but no residues."""
    return Profile(np.zeros((1, 20)))
