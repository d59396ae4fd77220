"""The footnote paper's experiment."""
