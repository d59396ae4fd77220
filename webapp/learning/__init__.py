"""A collection's own models, for any analysis: retraining, old against new, and switching."""
