"""The stages from a file or a collection's documents to patterns, a model and its suggestions."""
