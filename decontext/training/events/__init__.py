"""event-coref's examples and losses."""
