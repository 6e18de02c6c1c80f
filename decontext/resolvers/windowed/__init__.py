"""What the resolvers that read a text in windows have in common."""
