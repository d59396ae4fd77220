"""What a delivery says of itself, and what is wrong with it."""
