"""Public benchmark sets, fetched from their authors' repositories. None of their data ships with pssmkit."""
