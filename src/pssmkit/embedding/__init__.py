"""Features from a protein language model. Torch is imported only when the cache lacks something."""

from pssmkit.embedding.embed import embed_proteins, embed_residues, score_residues
from pssmkit.embedding.models import LanguageModel, find_language_model

__all__ = ["LanguageModel", "embed_proteins", "embed_residues", "find_language_model", "score_residues"]
