"""A page of a run's edits, for deciding whether to trust it."""
