"""Makes the demo's files, from our own text. Nothing here analyses them."""
