"""A run on disk and on the Hub. Nothing here loads a model."""
