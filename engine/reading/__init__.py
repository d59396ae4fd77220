"""The one place that opens users' files."""
