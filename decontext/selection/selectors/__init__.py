"""The models that rank a question's candidate answers."""
