"""A recipe and a training task for each resolver of the table, and what the tasks of parsing resolvers share."""
