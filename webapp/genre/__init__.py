"""Each document's genre."""
