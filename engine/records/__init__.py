"""Suggests a catalogue record: a title, authors and what else a document states."""
