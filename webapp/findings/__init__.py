"""What is wrong with what was uploaded, and the report on it."""
