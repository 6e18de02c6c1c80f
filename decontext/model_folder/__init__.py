"""A model on disk: where it is, its manifest and its weights."""
