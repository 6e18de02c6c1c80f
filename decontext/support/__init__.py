"""Small tools that any package may use: safe file writes, progress bars and display of users' text."""
