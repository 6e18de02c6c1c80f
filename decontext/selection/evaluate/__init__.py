"""Measuring whether rewriting helps answer selection."""
