"""bert-coref: span ranking over a transformer."""
