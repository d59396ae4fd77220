"""A suggested catalogue record for every document, and its correction."""
