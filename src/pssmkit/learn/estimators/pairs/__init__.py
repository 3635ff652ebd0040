"""The algorithms for pairs of proteins."""
