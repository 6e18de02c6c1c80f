"""The stages above an encoder, a file for each."""
