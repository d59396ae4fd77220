"""The model behind `estimator`: from words to evidence, to their errors, to a page's rate."""
