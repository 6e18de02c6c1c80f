"""Recipes, the training loop and a task for each resolver."""
