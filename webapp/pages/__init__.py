"""What is on each page: footnotes, and where they stand."""
