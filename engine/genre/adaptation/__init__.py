"""A library's own genre model: the shipped one, corrected by the library's labels."""
