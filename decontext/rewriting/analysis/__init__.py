"""Reading the words of a mention and the slot that it stands in."""
