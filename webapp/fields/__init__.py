"""Sets of labelled fragments, and the models mined from them."""
