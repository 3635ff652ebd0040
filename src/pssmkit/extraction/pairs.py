"""One row per pair of proteins. Each protein is described once, however many pairs it is in."""

from collections.abc import Iterator, Sequence

import numpy as np

from pssmkit.core.features import Features
from pssmkit.core.profile_set import ProfileSet
from pssmkit.descriptors.base import Descriptor, PairDescriptor
from pssmkit.descriptors.catalog import check_width
from pssmkit.embedding import LanguageModel
from pssmkit.extraction.batches import run_batches
from pssmkit.extraction.embedded import EmbeddingColumns
from pssmkit.extraction.plan import Plan, Task
from pssmkit.extraction.undescribed import key_batches
from pssmkit.formats.tables import Pairs
from pssmkit.options import Compute
from pssmkit.pairs import encode_pairs, pair_columns
from pssmkit.runtime.problems import Problems
from pssmkit.runtime.progress import log, track

_BATCH_VALUES = 1_000_000


def pair_batches(
    profiles: ProfileSet,
    descriptors: list[Descriptor],
    pairs: Pairs,
    encoding: str,
    problems: Problems,
    compute: Compute,
    embedding: LanguageModel | None = None,
) -> Iterator[Features]:
    """Encoded per-protein descriptors and embeddings, then the pair descriptors."""
    single = [descriptor for descriptor in descriptors if not isinstance(descriptor, PairDescriptor)]
    paired = [descriptor for descriptor in descriptors if isinstance(descriptor, PairDescriptor)]
    embedded = None if embedding is None else EmbeddingColumns(embedding, "protein")
    names = [name for descriptor in single for name in descriptor.column_names()]
    columns = pair_columns(names + (embedded.names() if embedded else []), encoding)
    columns += [name for descriptor in paired for name in descriptor.column_names()]
    check_width(len(columns))

    sides = profiles.id_index.locate(pairs.a + pairs.b, pairs.name).reshape(2, -1)
    used = profiles[np.unique(sides)]
    groups: list[Sequence[Descriptor]] = [single, *(descriptor.parts() for descriptor in paired)]
    plan = Plan([descriptor for group in groups for descriptor in group])
    batches = (
        run_batches(plan, map(Task, used), len(used), problems, compute)
        if descriptors
        else key_batches(map(Task, used), "protein", problems)
    )
    proteins = Features.concatenate(
        embedded.join(batches, used, range(len(used)), compute) if embedded else batches, len(used)
    )
    *blocks, vectors = np.split(
        proteins.values, np.cumsum([sum(d.width for d in group) for group in groups]), axis=1
    )
    if embedded:
        blocks[0] = np.hstack([blocks[0], vectors])

    row_of = np.full(len(profiles), -1)
    row_of[profiles.id_index.locate(proteins.ids)] = np.arange(len(proteins))
    rows = row_of[sides]
    kept = np.flatnonzero((rows >= 0).all(axis=0))
    if len(kept) < len(pairs):
        log.warning(f"Skipped the {len(pairs) - len(kept):,} pairs of the skipped proteins.")

    specs = tuple(descriptor.full_spec for descriptor in descriptors)
    step = max(1, _BATCH_VALUES // max(len(columns), 2000))
    with track("Pairing", len(kept)) as advance:
        for start in range(0, max(len(kept), 1), step):
            chosen = kept[start : start + step]
            a, b = rows[:, chosen]
            parts = [encode_pairs(blocks[0][a], blocks[0][b], encoding)]
            for descriptor, block in zip(paired, blocks[1:], strict=True):
                with np.errstate(divide="ignore", invalid="ignore"):  # NaN that was asked for stays NaN
                    parts.append(descriptor.combine(block[a], block[b]))
            yield Features(
                {"protein_a": [pairs.a[i] for i in chosen], "protein_b": [pairs.b[i] for i in chosen]},
                columns,
                np.hstack(parts) if paired else parts[0],
                labels=None if pairs.labels is None else pairs.labels[chosen],
                descriptors=specs,
                origins=proteins.origins,
                embedding=proteins.embedding,
            )
            advance(len(chosen))
