"""Running a language model. Importing this imports Torch."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from threading import Lock

import numpy as np
import torch

from pssmkit.core.alphabet import AMINO_ACIDS
from pssmkit.core.errors import ProgramError
from pssmkit.embedding.cache import Output
from pssmkit.embedding.checks import loading, refusal, tokenizer_in
from pssmkit.embedding.hardware import accelerate, best_device
from pssmkit.embedding.models import LanguageModel, folder_of
from pssmkit.embedding.windows import LONGEST_WINDOW, batches_by_length, windows

_RESIDUES_PER_CPU_BATCH = 1024  # more leave the core's cache, and are slower
_RESIDUES_PER_GPU_BATCH = 8192
_UNUSED_WEIGHTS = ("contact_head", "pooler", "inv_freq")

_loading = Lock()


def run(model: LanguageModel, sequences: list[str], output: Output) -> list[np.ndarray]:
    """One array for each sequence. The threads of a process share one copy of the model."""
    try:
        with _loading:
            network = _loaded(model)
        return network.run(sequences, output)
    except torch.OutOfMemoryError as error:
        raise ProgramError(
            f"The GPU has too little memory for {model.name}. Set CUDA_VISIBLE_DEVICES to nothing to use the "
            "CPU, or choose a smaller model with --embedding MODEL.",
            field="embedding",
        ) from error


@contextmanager
def threads_per_job(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class Network:
    def __init__(self, model: LanguageModel) -> None:
        folder = folder_of(model)
        with loading(model.name) as transformers:
            tokenizer = tokenizer_in(folder)
            self.start, self.end = tokenizer("")["input_ids"]
            self.masked_lm, report = transformers.AutoModelForMaskedLM.from_pretrained(
                folder,
                use_safetensors=True,
                trust_remote_code=False,
                attn_implementation="sdpa",  # config.json could name a kernel to download
                dtype=torch.float32,
                output_loading_info=True,
            )
        # Weights that the file lacks are drawn at random.
        missing = [key for key in report["missing_keys"] if not any(part in key for part in _UNUSED_WEIGHTS)]
        if lost := sorted(key for key in missing if key.startswith(f"{self.masked_lm.base_model_prefix}.")):
            raise refusal(model.name, f"lacks weights that its config.json calls for, such as {lost[0]}")
        self.has_head = not missing
        self.model = model
        self.vocabulary = tokenizer.get_vocab()
        self.unknown = self.vocabulary.get("X", tokenizer.unk_token_id)
        self.padding = tokenizer.pad_token_id
        # Two positions go to the start and end, and ESM numbers its positions from 2.
        self.longest = min(LONGEST_WINDOW, self.masked_lm.config.max_position_embeddings - 4)
        self.device = best_device()
        accelerate(self.masked_lm.base_model, self.device)
        self.masked_lm.to(self.device)
        on_cpu = self.device.type == "cpu"
        self.batch_size = _RESIDUES_PER_CPU_BATCH if on_cpu else _RESIDUES_PER_GPU_BATCH
        self.turn = nullcontext() if on_cpu else Lock()  # a GPU holds one batch at a time

    def run(self, sequences: list[str], output: Output) -> list[np.ndarray]:
        if output == "scores" and not self.has_head:
            raise refusal(self.model.name, "has no language-model head, so it cannot score substitutions")
        pieces = [
            (protein, window)
            for protein, sequence in enumerate(sequences)
            for window in windows(len(sequence), self.longest)
        ]
        texts = [sequences[protein][window.read] for protein, window in pieces]
        results = [np.zeros(self._shape(len(sequence), output), np.float32) for sequence in sequences]
        for batch in batches_by_length([len(text) for text in texts], self.batch_size):
            with self.turn, torch.inference_mode():
                values = self._forward([texts[piece] for piece in batch], output)
                for piece, rows in zip(batch, values, strict=True):
                    protein, (read, kept) = pieces[piece]
                    rows = rows[kept.start - read.start : kept.stop - read.start]
                    if output == "pooled":
                        results[protein] += rows.sum(0).cpu().numpy() / len(sequences[protein])
                    else:
                        results[protein][kept] = rows.cpu().numpy()
        if not all(np.isfinite(result).all() for result in results):
            raise refusal(self.model.name, "gives values that are not numbers, so its weights are damaged")
        return results

    def _shape(self, length: int, output: Output) -> tuple[int, ...]:
        if output == "pooled":
            return (2 * self.model.width,)
        return length, len(AMINO_ACIDS) if output == "scores" else self.model.width

    def _forward(self, texts: list[str], output: Output) -> torch.Tensor:
        """Texts x positions x columns, from each text's first residue."""
        tokens = np.full((len(texts), max(map(len, texts)) + 2), self.padding)
        for row, text in zip(tokens, texts, strict=True):
            residues = [self.vocabulary.get(letter, self.unknown) for letter in text]
            row[: len(text) + 2] = [self.start, *residues, self.end]
        ids = torch.from_numpy(tokens).to(self.device)
        inputs = {"input_ids": ids, "attention_mask": (ids != self.padding).long()}
        if output == "scores":
            columns = [self.vocabulary[letter] for letter in AMINO_ACIDS]
            return self.masked_lm(**inputs).logits[:, 1:, columns].log_softmax(-1)
        states = self.masked_lm.base_model(**inputs, output_hidden_states=output == "pooled")
        if output == "residues":
            return states.last_hidden_state[:, 1:]
        return torch.cat([states.last_hidden_state, states.hidden_states[self.model.middle_layer]], -1)[:, 1:]


_loaded = lru_cache(maxsize=1)(Network)
