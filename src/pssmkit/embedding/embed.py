"""From sequences to embeddings: compute what the cache lacks, then read everything from the cache."""

import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from importlib import import_module
from threading import Lock
from types import ModuleType

import numpy as np

from pssmkit.core.errors import InputError, count_of, some
from pssmkit.core.profile import Profile
from pssmkit.embedding.cache import EmbeddingCache, Output
from pssmkit.embedding.extra import library
from pssmkit.embedding.models import POOLING, LanguageModel
from pssmkit.embedding.windows import batches_by_length
from pssmkit.options import Compute
from pssmkit.runtime.parallel import core_count, ordered_map
from pssmkit.runtime.progress import log, track

Proteins = Iterable[Profile] | Mapping[str, str]
"""Profiles that hold their sequences, or residues by id."""

_SMALLEST_JOB = 2048  # residues: on a core, an interruption loses seconds
_LARGEST_JOB = 16384  # fills a GPU
_CLUSTER_JOBS = 256  # so that a cluster has work to share, whatever its size

_importing = Lock()


def embed_proteins(model: LanguageModel, profiles: Proteins, compute: Compute = Compute()) -> np.ndarray:
    """For each protein, the mean over residues of the last layer and then of the layer at two thirds.

    Here and in the other functions, ``profiles`` are profiles that hold their sequences, or residues by id.
    """
    sequences = _sequences(profiles)
    vectors = np.empty((len(sequences), 2 * model.width), np.float32)
    for row, vector in enumerate(_outputs(model, "pooled", sequences, compute)):
        vectors[row] = vector
    return vectors


def embed_residues(
    model: LanguageModel, profiles: Proteins, compute: Compute = Compute()
) -> Iterator[np.ndarray]:
    """Each protein's last layer, L x width. The work is done at once; the arrays are read one by one."""
    return _outputs(model, "residues", _sequences(profiles), compute)


def score_residues(
    model: LanguageModel, profiles: Proteins, compute: Compute = Compute()
) -> Iterator[np.ndarray]:
    """Each protein's L x 20 natural log-probabilities, with columns ARNDCQEGHILKMFPSTWYV.

    The model reads the whole sequence unmasked. A substitution scores its column less the wild type's.
    """
    return _outputs(model, "scores", _sequences(profiles), compute)


def _sequences(proteins: Proteins) -> list[str]:
    named = proteins.items() if isinstance(proteins, Mapping) else ((p.id, p.sequence) for p in proteins)
    sequences, lacking = [], []
    for id, sequence in named:
        if sequence:
            sequences.append(sequence.upper())
        else:
            lacking.append(id)
    if lacking:
        raise InputError(
            f"A language model reads sequences, and {count_of(len(lacking), 'profile')} came without one: "
            f"{some(lacking)}. Give them with --sequences FASTA.",
            field="embedding",
        )
    return sequences


def _outputs(
    model: LanguageModel, output: Output, sequences: list[str], compute: Compute
) -> Iterator[np.ndarray]:
    if model.pooling != POOLING:
        raise InputError(
            f"This release cannot compute the embedding {model.pooling!r}. Upgrade pssmkit.",
            field="embedding",
        )
    cache = EmbeddingCache.of(model, output)
    distinct = dict.fromkeys(sequences)
    missing = [sequence for sequence in distinct if sequence not in cache]
    log.info(
        f"Language model {model.name} (revision {model.revision[:7]}). {count_of(len(distinct), 'sequence')}: "
        f"{len(missing):,} to embed, {len(distinct) - len(missing):,} in the cache."
    )
    if missing:
        _fill(cache, missing, compute)
    return map(cache.load, sequences)


@dataclass(frozen=True)
class _Job:
    model: LanguageModel
    output: Output
    sequences: list[str]


def _fill(cache: EmbeddingCache, sequences: list[str], compute: Compute) -> None:
    on_cores = compute.scheduler is None and _torch_module("hardware").best_device().type == "cpu"
    lengths = [len(sequence) for sequence in sequences]
    share = min(_LARGEST_JOB, max(_SMALLEST_JOB, sum(lengths) // _CLUSTER_JOBS))
    groups = batches_by_length(lengths, _SMALLEST_JOB if on_cores else share)
    random.Random(0).shuffle(groups)  # so that the time left is estimated well
    jobs = [_Job(cache.model, cache.output, [sequences[position] for position in group]) for group in groups]
    with ExitStack() as stack:
        if on_cores:
            cores = core_count(compute)
            compute = Compute(workers=min(cores, len(jobs)))
            stack.enter_context(_torch_module("network").threads_per_job(max(1, cores // len(jobs))))
        elif compute.scheduler is None:
            compute = Compute(workers=2)  # the GPU works while results are written
        advance = stack.enter_context(track("Embedding", len(sequences)))
        results = stack.enter_context(closing(ordered_map(_run, jobs, compute, threads=True)))
        for job, arrays in zip(jobs, results, strict=True):
            for sequence, values in zip(job.sequences, arrays, strict=True):
                cache.save(sequence, values)
            advance(len(arrays))


def _run(job: _Job) -> list[np.ndarray]:
    return _torch_module("network").run(job.model, job.sequences, job.output)


def _torch_module(name: str) -> ModuleType:
    with _importing:  # transformers loads its parts lazily, and not safely from several threads
        for module in ("torch", "transformers"):
            library(module)
        return import_module(f"pssmkit.embedding.{name}")
