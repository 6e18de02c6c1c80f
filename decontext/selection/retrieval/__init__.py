"""Measuring how well chunks serve a search: the share of answers found within the first words retrieved."""
