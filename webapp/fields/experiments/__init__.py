"""The fields paper's experiments."""
