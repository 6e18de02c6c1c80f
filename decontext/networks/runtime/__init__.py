"""Where a network runs, and in which number format."""
