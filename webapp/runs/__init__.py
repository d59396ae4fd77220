"""Runs, their items, and the workers that do them. No analysis is known here by name."""
