"""Table formats, and the meaning and types of their columns."""
