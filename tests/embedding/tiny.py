"""Small models with random weights, random proteins, and what plain `transformers` makes of them."""

import random
from functools import cache

import numpy as np

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"


def proteins(*lengths, seed=0):
    generator = random.Random(seed)
    return {f"p{n}": "".join(generator.choices(AMINO_ACIDS, k=length)) for n, length in enumerate(lengths)}


def save_tiny_model(folder, kind="esm", *, letters=AMINO_ACIDS + "X", head=True, seed=0, **settings):
    import torch
    import transformers

    folder.mkdir(exist_ok=True)
    if kind == "bert":
        tokens = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *letters]
        tokenizer = transformers.BertTokenizer({t: n for n, t in enumerate(tokens)}, do_lower_case=False)
    elif kind == "esmc":
        tokenizer = transformers.EsmcTokenizer()
    else:
        (folder / "vocab.txt").write_text("\n".join(["<cls>", "<pad>", "<eos>", "<unk>", *letters, "<mask>"]))
        tokenizer = transformers.EsmTokenizer(str(folder / "vocab.txt"))
        settings = {"position_embedding_type": "rotary"} | settings
    size = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 64}
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer),
        max_position_embeddings=64,
        pad_token_id=1,
        initializer_range=0.2,
        **size | settings,
    )
    torch.manual_seed(seed)
    builder = transformers.AutoModelForMaskedLM if head else transformers.AutoModel
    builder.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@cache
def _plain_model(name):
    import transformers

    network = transformers.AutoModelForMaskedLM.from_pretrained(name, attn_implementation="eager")
    return transformers.AutoTokenizer.from_pretrained(name), network


def plain(name, sequence):
    """Every layer's values, and the 20 log-probabilities, for each residue: alone and in float32."""
    import torch

    tokenizer, network = _plain_model(name)
    text = " ".join(sequence) if network.config.model_type == "bert" else sequence
    with torch.no_grad():
        output = network(**tokenizer(text, return_tensors="pt"), output_hidden_states=True)
    odds = np.exp(output.logits[0, 1:-1, tokenizer.convert_tokens_to_ids(list(AMINO_ACIDS))].double().numpy())
    return [layer[0, 1:-1].numpy() for layer in output.hidden_states], np.log(odds / odds.sum(1)[:, None])


def error(found, expected):
    assert found.shape == expected.shape
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)
