"""decontext inside other libraries."""
