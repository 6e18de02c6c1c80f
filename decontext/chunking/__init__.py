"""Chunks that stand alone: cut where the fewest needs break, mend by an edit, and carry a sentence otherwise."""
