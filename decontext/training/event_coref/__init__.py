"""Training event-coref."""
