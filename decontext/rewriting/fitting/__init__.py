"""Fitting an antecedent to the grammar of its new place."""
