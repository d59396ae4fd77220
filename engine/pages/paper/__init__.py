"""The methods of the Olex-GA footnote paper, and their comparison with our own detector."""
