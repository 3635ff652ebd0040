"""Groups of options that mean the same in every workflow. Their docstrings are the command's help."""

from pssmkit.options.inputs import OnError, Source, Tables
from pssmkit.options.search import Compute, Engine, Search

__all__ = ["Compute", "Engine", "OnError", "Search", "Source", "Tables"]
