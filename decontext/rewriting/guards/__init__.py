"""The reasons to leave a mention alone."""
