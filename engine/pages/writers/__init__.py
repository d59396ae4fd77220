"""Writes what was read as files, for the command and the site alike, each as a stream of chunks."""
