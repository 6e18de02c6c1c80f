"""A page of a run's chunks and edits, for deciding whether to trust it."""
