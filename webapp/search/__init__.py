"""The full-text index of names and pages. It knows documents only by their ids."""
