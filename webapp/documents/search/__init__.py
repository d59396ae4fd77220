"""Finding documents by the words of their names and text."""
