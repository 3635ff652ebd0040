"""Aligning profiles to sequences by PSI-BLAST's rules, one stage to a file."""
