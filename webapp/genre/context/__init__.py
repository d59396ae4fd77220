"""Labels carry to the documents of their folder, series or template."""
