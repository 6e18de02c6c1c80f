"""Turns chains into edits: it chooses an antecedent, fits it to the sentence, and applies the result."""
