"""Inputs -> a picture."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pssmkit import plot
from pssmkit.core.errors import InputError, UsageError, some
from pssmkit.core.profile import Profile
from pssmkit.core.profile_set import ProfileSet
from pssmkit.extraction import extract
from pssmkit.formats.tables import read_feature_table, read_labels
from pssmkit.options import Compute, Picture, Search, Source, Tables
from pssmkit.plot.style import picture_format
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log
from pssmkit.workflows.inputs import load_profiles

_PROFILE_PLOTS = {
    "overview": plot.overview,
    "heatmap": plot.heat_map,
    "logo": plot.logo,
    "conservation": plot.conservation,
}


def plot_picture(
    inputs: Sequence[str],
    output: Path,
    picture: Picture,
    specs: list[str] | None,
    source: Source,
    search: Search,
    compute: Compute,
    tables: Tables = Tables(),
) -> None:
    picture_format(output)
    for_map = bool(specs or picture.labels)
    kind = picture.kind or ("pca" if for_map else "overview")
    if kind == "pca":
        figure = _map(inputs, picture.labels, specs, source, search, compute, tables)
    elif for_map:
        raise UsageError("--labels and --descriptor go with --kind pca.")
    else:
        profiles = load_profiles(inputs, source, search, compute, tables)
        if picture.protein is None and len(profiles) > 1:
            log.warning(f"Drawing the first protein of {some(profiles.ids)}. --protein picks another.")
        figure = _PROFILE_PLOTS[kind](
            profiles[picture.protein or profiles.ids[0]], picture.start, picture.end
        )
    plot.save(figure, output)
    log.info(f"Wrote {output}.")


def _map(
    inputs: Sequence[str],
    labels: Path | None,
    specs: list[str] | None,
    source: Source,
    search: Search,
    compute: Compute,
    tables: Tables,
) -> Figure:
    if specs:
        profiles = load_profiles(inputs, source, search, compute, tables)
        features = extract(
            profiles, specs, on_error=source.on_error, workers=compute.workers, scheduler=compute.scheduler
        )
    elif len(inputs) == 1 and Path(inputs[0]).is_file():
        features = read_feature_table(inputs[0], tables=tables)
        profiles = ProfileSet.lazy(features.ids, _stand_in)
    else:
        raise UsageError("A map takes one feature table as INPUT, or profiles together with --descriptor.")
    if labels is None:
        return plot.pca_map(features)
    table = read_labels(labels, profiles, tables=tables, problems=Problems(source.on_error), others=True)
    if table.sites:
        raise InputError(f"{labels}: a map takes one class per protein.")
    return plot.pca_map(features, table.by_id(profiles.id_index, table.labels))


def _stand_in(position: int) -> Profile:
    """A feature table has ids, by which the labels' columns are told apart, but no residues."""
    return Profile(np.zeros((1, 20)))
