"""A run in the layouts that retrievers train on."""
