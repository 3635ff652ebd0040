"""Every descriptor, the named sets, and specs as users write them."""

import re
from collections.abc import Iterable

from pssmkit.core.errors import UsageError, did_you_mean
from pssmkit.core.limits import MAX_TABLE_COLUMNS
from pssmkit.descriptors import (
    blocks,
    consensus,
    context,
    correlations,
    differences,
    distance,
    grouped,
    lcpssmmf,
    mutations,
    positions,
    products,
    segments,
    signals,
    summary,
    windows,
)
from pssmkit.descriptors.base import Descriptor

Specs = str | Descriptor | Iterable[str | Descriptor]

# Families in the order of the listings; within one, descriptors stand as they are declared.
_FAMILIES = (
    *(products, differences, correlations, grouped, blocks, segments),
    *(signals, consensus, distance, lcpssmmf, summary, windows, positions, context, mutations),
)
CATALOG: dict[str, type[Descriptor]] = {
    member.name: member
    for family in _FAMILIES
    for member in vars(family).values()
    if isinstance(member, type)
    and issubclass(member, Descriptor)
    and member.__module__ == family.__name__
    and "name" in vars(member)
}

SETS: dict[str, list[str]] = {
    "all": [name for name, member in CATALOG.items() if member.kind == "protein"],
    "pssmcool": [
        name for name, member in CATALOG.items() if member.kind == "protein" and "Table 1" in member.cite
    ],
    "possum": [
        "aac_pssm",
        "d_fpssm",
        "smoothed_pssm:anchor=start,rescale=false",
        "ab_pssm",
        "pssm_composition",
        "rpm_pssm:divide_by=length,order=residue",
        "s_fpssm:max_score=7",
        "dpc_pssm",
        "k_separated_bigrams_pssm:scale=frequency",
        "tri_gram_pssm:scale=frequency",
        "eedp",
        "tpc:normalize=columns",
        "edp",
        "rpssm",
        "pse_pssm:all_lags=false,scale=row_zscore",
        "dp_pssm:signed=false",
        "pssm_ac:divide_by_length=true",
        "pssm_cc:divide_by_length=true",
        "aadp_pssm",
        "aatp:normalize=columns",
        "medp",
    ],
}


def list_descriptors() -> list[Descriptor]:
    """Every descriptor, at its defaults."""
    return [member() for member in CATALOG.values()]


def parse(spec: str) -> Descriptor:
    """The descriptor for ``name`` or ``name:key=value,key=value``."""
    written, _, rest = spec.partition(":")
    name = _normal(written)
    if name in SETS:
        raise UsageError(f"{name} is a set and takes no parameters. Name its descriptors one by one.")
    if name not in CATALOG:
        hint = did_you_mean(name, [*CATALOG, *SETS])
        raise UsageError(f"Unknown descriptor {written!r}.{hint} `pssmkit descriptors` lists them.")
    known = CATALOG[name].parameters()
    settings: dict[str, str] = {}
    # A comma before a digit belongs to a list of positions.
    for setting in filter(str.strip, re.split(r",(?!\s*\d)", rest)):
        key, equals, value = setting.partition("=")
        key = _normal(key)
        if key not in known:
            raise UsageError(
                f"{name} has no parameter {key!r}.{did_you_mean(key, known)} It takes {', '.join(known)}."
            )
        if not equals or key in settings:
            raise UsageError(f"{name}: give {key} once, as {key}=VALUE.")
        settings[key] = value
    return CATALOG[name](**settings)


def resolve(specs: Specs) -> list[Descriptor]:
    """The descriptors that the specs and sets name, in order and each once."""
    chosen: dict[Descriptor, None] = {}
    width = 0
    for spec in [specs] if isinstance(specs, str | Descriptor) else specs:
        for descriptor in [spec] if isinstance(spec, Descriptor) else _expand(spec):
            width += 0 if descriptor in chosen else descriptor.width
            chosen[descriptor] = None
            check_width(width)
    if not chosen:
        raise UsageError("Name at least one descriptor, such as aac_pssm or all.")
    return list(chosen)


def check_width(columns: int) -> None:
    if columns > MAX_TABLE_COLUMNS:
        raise UsageError(
            f"The table would have {columns:,} columns or more, past the limit of {MAX_TABLE_COLUMNS:,}. "
            "Choose fewer descriptors, or smaller lags and windows."
        )


def _expand(spec: str) -> list[Descriptor]:
    names = [spec] if ":" in spec else spec.split(",")
    return [parse(member) for name in names for member in SETS.get(_normal(name), [name])]


def _normal(name: str) -> str:
    return name.strip().lower().replace("-", "_")
