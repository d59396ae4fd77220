"""What the footnotes, tables and captions say: read, corrected, listed and searched."""
