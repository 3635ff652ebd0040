"""Residues embedded per CPU second on one core, against a plain `transformers` loop in float32.

    python benchmarks/embedding.py [MODEL ...]

Needs the esm extra. Loading the model is left out on both sides; writing our cache is counted.
"""

import os
import random
import shutil
import sys
import time
from functools import partial
from unittest.mock import patch

import torch
import transformers
from harness import scratch, table
from inputs import dataset

from pssmkit.embedding import embed_proteins, find_language_model, hardware, network
from pssmkit.formats.fasta import read_fasta
from pssmkit.options import Compute


def samples():
    """Yeast proteins that the plain loop can read whole, and peptides cut from others."""
    generator = random.Random(0)
    proteins = [s for s in read_fasta(dataset("yeast") / "proteins.fasta").values() if len(s) <= 1022]
    peptides = [protein[: generator.randint(10, 50)] for protein in generator.sample(proteins, 100)]
    return {"12 proteins": generator.sample(proteins, 12), "100 peptides": peptides}


def rate(embed, sequences):
    embed(["MKV"])  # loads the model
    start = time.process_time()
    embed(sequences)
    return sum(map(len, sequences)) / (time.process_time() - start)


def plain_loop(name):
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(name),
        transformers.AutoModel.from_pretrained(name),
    )

    @torch.inference_mode()
    def embed(sequences):
        return [
            model(**tokenizer(s, return_tensors="pt")).last_hidden_state[0, 1:-1].mean(0) for s in sequences
        ]

    return embed


def ours(model, sequences):
    return embed_proteins(model, {str(n): s for n, s in enumerate(sequences)}, Compute(workers=1))


def uncached_rate(model, sequences):
    shutil.rmtree(scratch() / "cache", ignore_errors=True)
    network._loaded.cache_clear()
    return rate(partial(ours, model), sequences)


def main(names):
    os.environ["PSSMKIT_CACHE"] = str(scratch() / "cache")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    precision = "bfloat16" if hardware.has_bfloat16(torch.device("cpu")) else "float32"
    header = ("Plain loop", f"pssmkit, {precision}", "Ratio", "Ratio without bfloat16", "From the cache")
    row = table("Residues per CPU second", "Model", "Input", *header)
    for name in names:
        model, plain = find_language_model(name), plain_loop(name)
        for title, sequences in samples().items():
            theirs = rate(plain, sequences)
            with patch.object(hardware, "has_bfloat16", return_value=False):
                in_float32 = uncached_rate(model, sequences)
            native = uncached_rate(model, sequences)
            cached = rate(partial(ours, model), sequences)
            row(name.split("/")[-1], title, theirs, native, native / theirs, in_float32 / theirs, cached)


if __name__ == "__main__":
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    main(sys.argv[1:] or ["facebook/esm2_t12_35M_UR50D"])
