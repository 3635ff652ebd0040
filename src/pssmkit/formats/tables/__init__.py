"""The tables that users bring: pairs, labels, sites, ranges, sequences and their own features.

Every reader opens its source as a ``Table`` (sources.py) and gives the columns their roles in one order: --column,
then what a database's format, a header or the proteins show. Where that leaves a choice, it refuses.
"""

from pssmkit.formats.tables.extra_features import read_feature_table
from pssmkit.formats.tables.in_input import labelled_inputs, with_negatives
from pssmkit.formats.tables.labels import Labels, read_labels
from pssmkit.formats.tables.pairs import Pairs, read_pair_batches, read_pairs
from pssmkit.formats.tables.site_words import Site
from pssmkit.formats.tables.sites import Sites, read_ids, read_sites
from pssmkit.formats.tables.table import ColumnError, ColumnUse

__all__ = [
    "ColumnError",
    "ColumnUse",
    "Labels",
    "Pairs",
    "Site",
    "Sites",
    "labelled_inputs",
    "read_feature_table",
    "read_ids",
    "read_labels",
    "read_pair_batches",
    "read_pairs",
    "read_sites",
    "with_negatives",
]
