"""Training the resolvers whose mentions come from a parser."""
